export const IPC_CHANNEL = 'kaftap';
