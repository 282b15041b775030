import { ArrowRight, ChevronDown, Circle, Copy, FileText, Square, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { clientAddress } from '../../shared/api/client-address.ts';
import type { BrokerListener, CaptureStatus } from '../../shared/api/status.ts';
import { counted, printable } from '../../shared/format.ts';
import { BrokerTransport, ListenerTransport } from '../components/client-settings.tsx';
import { useCapture } from '../state/capture.ts';
import { copyAddress, newCapture, saveCapture, stopProxy } from '../state/capture-commands.ts';
import { isEnabled } from '../state/command.ts';
import { useBrowser } from '../state/engine/browser.ts';
import { changeOptions, resumeProxy } from '../state/forms/proxy-actions.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { exportCapture } from '../views/export/export-dialog.tsx';
import { FaultsButton } from '../views/faults/faults-button.tsx';
import { RunActions, RunState } from './run-bar.tsx';
import { TopBarName } from './top-bar-name.tsx';

function State({ capture }: { capture: CaptureStatus }): ReactNode {
  if (capture.unreachable) {
    return (
      <span className="top-bar-state tone-error">
        <Unplug /> Broker unreachable
      </span>
    );
  }
  if (capture.recording) {
    return (
      <span className="top-bar-state tone-ok">
        <Circle className="top-bar-dot" /> Recording
      </span>
    );
  }
  return (
    <span className="top-bar-state muted">
      {capture.name ? <FileText /> : <Square className="top-bar-dot" />}
      {capture.name ? <TopBarName text={printable(capture.name)} /> : 'Stopped'}
    </span>
  );
}

function Brokers({ opened }: { opened: BrokerListener[] }): ReactNode {
  // A port from an earlier run is announced again when its broker turns out to have a new address.
  const brokers = [...new Map(opened.map((each) => [each.listen, each])).values()];
  return (
    <>
      <Button look="quiet" popoverTarget="broker-listeners">
        {counted(brokers.length, 'broker')} <ChevronDown />
      </Button>
      <div id="broker-listeners" popover="auto" className="top-bar-popover">
        <table>
          <caption className="muted">Clients are sent to a listener of Kaftap’s for each broker.</caption>
          <thead className="section-title">
            <tr>
              <th>Broker</th>
              <th>Kaftap listens on</th>
              <th>Broker advertises</th>
            </tr>
          </thead>
          <tbody className="mono">
            {brokers.map(({ nodeId, listen, advertised }) => (
              <tr key={listen}>
                <td>{nodeId}</td>
                <td>{printable(listen)}</td>
                <td>{printable(advertised)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}

/** Takes the place of the capture's state, which the page then does not know. */
function NotConnected(): ReactNode {
  return (
    <span className="top-bar-state tone-warning">
      <Unplug /> Not connected
    </span>
  );
}

export function TopBar(): ReactNode {
  const connected = useBrowser((state) => state.link === 'up');
  const capture = useCapture((state) => state.capture);
  if (!capture) return null;
  const { run, recording, brokers } = capture;
  // A run's proxies are its own affair: nobody is to point a client at them.
  const setup = run ? null : capture.setup;
  const targets = printable(setup?.targets.join(', ') ?? '');
  const caps = setup?.options.caps ?? [];
  const versions = setup?.options.versions ?? 'known';
  return (
    <header className="top-bar">
      <h1>Kaftap</h1>
      {!connected ? <NotConnected /> : run ? <RunState run={run} /> : <State capture={capture} />}
      {setup && recording && (
        <>
          <span className="top-bar-lead muted">Point clients at</span>
          <button
            type="button"
            className="address"
            title="Copy the address for clients"
            onClick={copyAddress.run}
          >
            <code>{printable(clientAddress(setup))}</code> <Copy aria-label="Copy" />
          </button>
          <ListenerTransport options={setup.options} />
          <ArrowRight className="muted" aria-label="relayed to" />
        </>
      )}
      {setup && (
        <span className="address address-target">
          <TopBarName text={targets} />
          <BrokerTransport options={setup.options} />
          {versions === 'legacy-sasl' && <Badge tone="raw">legacy SASL</Badge>}
          {caps.length > 0 && (
            <Badge tone="warning" hint={printable(caps.join(', '))}>
              {counted(caps.length, 'cap')}
            </Badge>
          )}
        </span>
      )}
      {brokers.length > 0 && <Brokers opened={brokers} />}
      <div className="top-bar-actions">
        <FaultsButton />
        {isEnabled(resumeProxy) && <Button onClick={resumeProxy.run}>Resume recording</Button>}
        {isEnabled(changeOptions) && <Button onClick={changeOptions.run}>Options…</Button>}
        <Button onClick={saveCapture.run} disabled={!isEnabled(saveCapture)}>
          Save
        </Button>
        <Button onClick={exportCapture.run} disabled={!isEnabled(exportCapture)}>
          Export
        </Button>
        {run ? (
          <RunActions run={run} />
        ) : recording ? (
          <Button onClick={stopProxy.run}>Stop</Button>
        ) : (
          <Button onClick={newCapture.run}>New capture</Button>
        )}
      </div>
    </header>
  );
}
