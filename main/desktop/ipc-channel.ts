export const IPC_CHANNEL = 'kaftap';
/** Carries the path of a dropped file from the preload. The page itself cannot send on it. */
export const DROP_CHANNEL = 'kaftap-drop';
