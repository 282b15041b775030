import './config-import.css';
import { FileCog, FileInput, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { type ConfigProblem, problemText } from '../../../shared/client-config/settings.ts';
import { listed, printable } from '../../../shared/format.ts';
import { applyConfig, checkLogin, chooseConfig, forgetConfig } from '../../state/forms/check-actions.ts';
import { useCheck } from '../../state/forms/check-form.ts';
import { Button } from '../../ui/button.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { VerdictMark } from '../../ui/verdict-mark.tsx';
import { ConfigQuestions } from './config-questions.tsx';

export function ProblemList({ problems }: { problems: ConfigProblem[] }): ReactNode {
  if (problems.length === 0) return null;
  return (
    <ul className="config-problems" aria-label="Problems in the file">
      {problems.map((problem, at) => (
        <li key={at}>
          <VerdictMark verdict={problem.severity === 'error' ? 'failed' : 'warning'} />
          {printable(problemText(problem))}
        </li>
      ))}
    </ul>
  );
}

/** The imported file, or the way to import one. It fills the proxy's form and the check's. */
export function ConfigImport(): ReactNode {
  const config = useCheck((state) => state.config);
  const configs = useCheck((state) => state.configs);
  const checking = useCheck((state) => state.open);
  if (!config) {
    return (
      <div className="config-offer">
        <Button onClick={chooseConfig}>
          <FileInput /> Import a configuration…
        </Button>
        <span className="field-note">
          Java, Spring Boot, Quarkus, Connect, kcat, DataHub, .env, Compose or Kubernetes
        </span>
      </div>
    );
  }
  const { name, reader, notes, problems, untried } = config;
  const sections = configs.map(({ id, sections }) => ({
    id: String(id),
    title: printable(listed(sections)),
  }));
  const select = (id: string): void => applyConfig(configs.find((each) => String(each.id) === id) ?? config);
  return (
    <section className="config-card" aria-label="Imported configuration">
      <header>
        <FileCog className="muted" />
        <strong className="clipped">{printable(name)}</strong>
        <span className="field-note clipped">By the rules of {reader}</span>
        {!checking && <Button onClick={checkLogin.run}>Check its login…</Button>}
        <Button look="quiet" aria-label={`Forget ${printable(name)}`} onClick={forgetConfig}>
          <X />
        </Button>
      </header>
      {configs.length > 1 && (
        <Tabs label="Client" look="buttons" tabs={sections} selected={String(config.id)} onSelect={select} />
      )}
      <ProblemList problems={problems} />
      {problems.length === 0 && <p className="field-note">No mistakes found.</p>}
      {untried && <p className="field-note">{untried}.</p>}
      {notes.length > 0 && <p className="field-note config-notes">{printable(notes.join(' '), 4000)}</p>}
      <ConfigQuestions key={config.id} config={config} />
    </section>
  );
}
