declare module '*.css';

interface Window {
  /** Put here by the desktop app's preload. A browser has none. */
  kaftap?: import('../shared/api/host.ts').Channel;
}
