// The thread that holds the channel's socket. It sends none of the program's messages until Kaftap has proved itself.
import { connect } from 'node:net';
import { parentPort, workerData } from 'node:worker_threads';
import { JSON_AT, jsonMessage, KIND_AT } from '../../shared/hooks/framing.ts';
import { type SenderData, STATE } from './channel-state.ts';

const { port, hookToken, kaftapToken, hello, state, answers }: SenderData = workerData;
const socket = connect({ host: '127.0.0.1', port }).setNoDelay();
const welcome = jsonMessage({ type: 'welcome', token: kaftapToken });

function sent(bytes: number): void {
  Atomics.sub(state, STATE.queued, bytes);
  Atomics.notify(state, STATE.queued);
}

function wake(): void {
  Atomics.add(state, STATE.news, 1);
  Atomics.notify(state, STATE.news);
}

/** The program's messages, until Kaftap's welcome. */
let early: Uint8Array[] | undefined = [];

function send(message: Uint8Array): void {
  if (!early) socket.write(message, () => sent(message.length));
  else if (early.push(message) === 1) socket.write(jsonMessage({ type: 'queued' }));
}

let incoming = Buffer.alloc(0);

function readAnswers(chunk: Buffer): void {
  incoming = Buffer.concat([incoming, chunk]);
  while (incoming.length >= KIND_AT && incoming.length >= KIND_AT + incoming.readUInt32BE()) {
    const end = KIND_AT + incoming.readUInt32BE();
    answers.postMessage(JSON.parse(incoming.toString('utf8', JSON_AT, end)));
    incoming = incoming.subarray(end);
    wake();
  }
}

function awaitWelcome(): void {
  const answer: Buffer | null = socket.read(welcome.length);
  if (!answer) return;
  socket.off('readable', awaitWelcome);
  if (!answer.equals(welcome)) {
    socket.destroy();
    return;
  }
  socket.on('data', readAnswers).resume();
  sent(1);
  const waiting = early ?? [];
  early = undefined;
  waiting.forEach(send);
}

socket.on('readable', awaitWelcome);
socket.on('error', () => {});
socket.on('end', () => socket.destroy());
socket.on('close', () => {
  Atomics.store(state, STATE.closed, 1);
  sent(1);
  wake();
  parentPort?.close();
});
socket.write(jsonMessage({ type: 'hello', token: hookToken, ...hello }));
parentPort?.on('message', send);
