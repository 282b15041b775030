import { CLIENT_NAMES, prepareClients } from '../lab/clients/clients.ts';

export default function setUp(): Promise<void> {
  return prepareClients(CLIENT_NAMES);
}
