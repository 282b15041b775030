// What to change after an error code that has no rule, and that brokers send without a text of their own.
import { brokerSetting, clientSetting, phrase, type Text } from '../../options/phrase.ts';
import { API } from '../../protocol/api-keys.ts';
import { errorName, isRetriable, refusesMember } from '../../protocol/error-codes.ts';
import { settingOf } from '../client-settings.ts';
import { familyOf } from '../clients.ts';
import { sentences } from '../words.ts';
import type { ErrorSeries } from './error-tracker.ts';

export function adviceOn({ apiKey, code, histories: [history] }: ErrorSeries): Text {
  const error = errorName(code);
  const { sessionTimeout, pollInterval } = familyOf(history).group;
  const session = clientSetting('sessionTimeout', sessionTimeout);
  if (error === 'INVALID_SESSION_TIMEOUT')
    return phrase`Set ${session} between the broker's ${brokerSetting('group.min.session.timeout.ms')} and ${brokerSetting('group.max.session.timeout.ms')}, by default 6 seconds and 30 minutes.`;
  if (error === 'INVALID_TRANSACTION_TIMEOUT')
    return phrase`Lower ${settingOf(history, 'transactionTimeout')} to the broker's ${brokerSetting('transaction.max.timeout.ms')}, by default 15 minutes.`;
  if (error === 'NON_EMPTY_GROUP' || error === 'GROUP_SUBSCRIBED_TO_TOPIC')
    return "Stop the group's consumers first, and wait for their sessions to end.";
  if (refusesMember(code) && (apiKey === API.OffsetCommit || apiKey === API.TxnOffsetCommit))
    return phrase`The group has members, and the sender is not a current one. To set offsets from outside, stop the group's consumers first. If the sender was a member, the group has gone on without it: look for a pause longer than ${session}${pollInterval ? phrase` or ${clientSetting('pollInterval', pollInterval)}` : ''}.`;
  return sentences(
    isRetriable(code)
      ? "Clients retry after this error, so if it lasts, the cause is in the cluster: look in that broker's log at the time of these frames."
      : 'Sending the same request again will not help. Compare the fields of the request with what the broker allows.',
    `Kafka's protocol guide describes ${error} under “Error Codes”.`,
  );
}
