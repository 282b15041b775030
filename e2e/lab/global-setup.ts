import { startLab } from './cluster.ts';
import { attachLab } from './lab.ts';

/**
 * For Vitest and Playwright alike. Uses the lab that `KAFTAP_LAB` names, or else starts three brokers
 * and sets that variable. Tests then call `attachLab()`.
 */
export default async function setUpLab(): Promise<() => Promise<void>> {
  if (process.env.KAFTAP_LAB) {
    await attachLab().waitUntilReady();
    return async () => {};
  }
  const { descriptionFile, stop } = await startLab(3);
  process.env.KAFTAP_LAB = descriptionFile;
  return () => {
    delete process.env.KAFTAP_LAB;
    return stop();
  };
}
