import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { formatBytes } from '../../../shared/format.ts';
import { DEFAULT_CAPTURE_BYTES } from '../../../shared/limits.ts';
import { OptionField } from '../../components/proxy-form/option-field.tsx';
import { editForm, type TextOption, useStart } from '../../state/forms/proxy-form.ts';
import { Checkbox } from '../../ui/controls.tsx';

const FIELDS: { option: TextOption; label: string; placeholder: string; hint: string }[] = [
  {
    option: 'listen',
    label: 'Listen address',
    placeholder: 'localhost:19092',
    hint: 'HOST:PORT, or only a port',
  },
  {
    option: 'brokerPorts',
    label: 'Broker ports',
    placeholder: 'the next free ones',
    hint: 'FIRST-LAST, to publish or tunnel them',
  },
  {
    option: 'advertiseHost',
    label: 'Advertise host',
    placeholder: 'as listening',
    hint: 'How a client in a container reaches Kaftap',
  },
  {
    option: 'maxSize',
    label: 'Size limit',
    placeholder: formatBytes(DEFAULT_CAPTURE_BYTES),
    hint: 'Past it, only logins, errors and closes are kept',
  },
];

const ROUTES: TextOption = 'routes';
const OPTIONS = [...FIELDS.map(({ option }) => option), ROUTES];

export function FurtherOptions(): ReactNode {
  const { form, refusal } = useStart();
  const [open, setOpen] = useState(
    !form.records || form.keepHosts || OPTIONS.some((option) => form[option] !== ''),
  );
  if (!open && OPTIONS.some((option) => option === refusal?.option)) setOpen(true);
  return (
    <details className="further-options" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight /> Further options
      </summary>
      <div className="further-options-grid">
        {FIELDS.map((field) => (
          <OptionField key={field.option} {...field} />
        ))}
      </div>
      <OptionField
        option={ROUTES}
        label="Routes"
        multiline
        placeholder="none"
        hint="ADVERTISED=REACHABLE, one a line, such as kafka:9092=localhost:29092"
      />
      <Checkbox checked={form.records} onChange={(records) => editForm({ records })}>
        Keep record contents in the capture
      </Checkbox>
      <Checkbox
        checked={form.keepHosts}
        onChange={(keepHosts) => editForm({ keepHosts })}
        hint="For Kerberos and AWS_MSK_IAM. Needs a hosts file"
      >
        Keep brokers’ host names
      </Checkbox>
    </details>
  );
}
