// Moves the proxy's form to and from the set-ups that the front keeps.
import type { SetUp } from '../../../shared/api/set-ups.ts';
import { TLS_FILE_NAMES } from '../../../shared/api/tls-files.ts';
import { MAX_TLS_FILE_BYTES } from '../../../shared/limits.ts';
import { host } from '../engine/connection.ts';
import { fillForm, proxyOptions, useStart } from './proxy-form.ts';
import { fileLabels, useTlsForm } from './tls-form.ts';

export async function currentSetUp(): Promise<SetUp> {
  const form = useTlsForm.getState();
  const [options, files] = [proxyOptions(useStart.getState().form), fileLabels(form)];
  const caFile = files.ca ? form.files.ca?.slice(0, MAX_TLS_FILE_BYTES) : undefined;
  // A file that has gone is asked for again, as a key is.
  return { options, files, ca: await caFile?.text().catch(() => undefined) };
}

export function openSetUp({ options, files, ca }: SetUp): void {
  fillForm(options);
  const caFile = ca && files.ca ? new File([ca], files.ca) : undefined;
  const missing = Object.fromEntries(
    TLS_FILE_NAMES.map((option) => [option, option === 'ca' && caFile ? undefined : files[option]]),
  );
  useTlsForm.setState({ files: { ca: caFile }, kept: {}, missing, passwords: [''] });
}

/** The proxy runs whether or not this works. The form's list of set-ups says what is wrong with their file. */
export async function rememberSetUp(): Promise<void> {
  const setUp = await currentSetUp();
  await Promise.all([host.rememberTarget(setUp.options.target), host.saveSetUp(null, setUp)]);
}

/** Fills a new window's form as it was last used, unless the user has been quicker. */
export async function restoreLastSetUp(): Promise<void> {
  const answer = await host.setUps();
  const untouched = [useStart, useTlsForm].every((store) => store.getState() === store.getInitialState());
  if (answer.ok && answer.last && untouched) openSetUp(answer.last);
}
