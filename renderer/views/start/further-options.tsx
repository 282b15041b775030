import { ChevronRight } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { OPTIONS } from '../../../shared/options/proxy-options.ts';
import { OptionField } from '../../components/proxy-form/option-field.tsx';
import { editForm, SWITCH_OPTIONS, TEXT_OPTIONS, useStart } from '../../state/forms/proxy-form.ts';
import { Checkbox } from '../../ui/controls.tsx';

const TEXTS = TEXT_OPTIONS.filter((name) => !OPTIONS[name].field.ownPlace);
const SINGLE_LINES = TEXTS.filter((name) => OPTIONS[name].kind === 'text');
const LISTS = TEXTS.filter((name) => OPTIONS[name].kind === 'list');
/** Those that are on by default come first. */
const SWITCHES = SWITCH_OPTIONS.filter((name) => !OPTIONS[name].field.ownPlace).sort(
  (one, other) => Number(OPTIONS[other].byDefault) - Number(OPTIONS[one].byDefault),
);

/** It starts open if `focus` names one of its fields. */
export function FurtherOptions({ focus }: { focus?: string }): ReactNode {
  const { form, refusal } = useStart();
  const isUsed =
    TEXTS.some((name) => form[name]) || SWITCHES.some((name) => form[name] === !OPTIONS[name].byDefault);
  const [open, setOpen] = useState(isUsed || TEXTS.some((name) => name === focus));
  // A set-up may fill them in while they are out of sight.
  useEffect(() => setOpen((was) => was || isUsed), [isUsed]);
  if (!open && TEXTS.some((option) => option === refusal?.option)) setOpen(true);
  return (
    <details className="further-options" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight /> Further options
      </summary>
      <div className="further-options-grid">
        {SINGLE_LINES.map((name) => (
          <OptionField key={name} option={name} />
        ))}
      </div>
      {LISTS.map((name) => (
        <OptionField key={name} option={name} multiline />
      ))}
      {SWITCHES.map((name) => (
        <Checkbox
          key={name}
          checked={OPTIONS[name].read(form[name])}
          onChange={(checked) => editForm({ [name]: checked })}
          hint={OPTIONS[name].field.hint}
        >
          {OPTIONS[name].label}
        </Checkbox>
      ))}
    </details>
  );
}
