declare module '*.css';

interface Window {
  /** Put here by the desktop app's preload. */
  kaftap: import('../shared/api/host.ts').Channel;
}
