// What can be learned about a JVM from outside, without signalling it or loading anything into it.
import { open, readdir, readFile, readlink, stat } from 'node:fs/promises';
import { basename } from 'node:path';

export interface JvmProcess {
  pid: number;
  /** The main class or the jar's base name. Never an argument, which could be a secret. */
  name: string;
}

/** Options of the `java` launcher whose value is the next word. */
const TAKES_VALUE =
  /^(-cp|-classpath|-p|--(class-path|module-path|upgrade-module-path|source|enable-native-access|(add|limit)-modules|add-(reads|exports|opens)|patch-module))$/;

/** The name of a program, from the words of a `java` command. */
export function jvmName([launcher = '', ...words]: string[]): string {
  const fallback = basename(launcher);
  if (fallback !== 'java') return fallback;
  const split = words.flatMap((word) => (word.startsWith('--module=') ? word.split('=') : word));
  const main = split.find(
    (word, index) => !word.startsWith('-') && !TAKES_VALUE.test(split[index - 1] ?? ''),
  );
  // An @file may name the main class, and then the words after it are arguments.
  return main === undefined || main.startsWith('@') ? fallback : basename(main);
}

/** The words of a file in Linux's /proc/PID that separates them by NUL. */
export async function procWords(pid: number, file: 'cmdline' | 'environ'): Promise<string[]> {
  return (await readFile(`/proc/${pid}/${file}`, 'utf8')).split('\0').slice(0, -1);
}

/** On Linux. A name proves nothing: any program can embed a JVM, and any can be called java. */
export async function hasLoadedJvm(pid: number): Promise<boolean> {
  return (await readFile(`/proc/${pid}/maps`, 'utf8')).includes('/libjvm.so');
}

const END_OF_ZIP = Buffer.from('PK\x05\x06', 'latin1');
const MAX_END_OF_ZIP_BYTES = 22 + 0xffff;
const MAX_DIRECTORY_BYTES = 64 * 1024 * 1024;

/** Whether a jar lists the client's classes, shaded or not, or holds the client's jar as Spring Boot's do. */
async function holdsKafkaClient(jar: string): Promise<boolean> {
  const file = await open(jar);
  try {
    const { size } = await file.stat();
    const tail = async (bytes: number): Promise<Buffer> => {
      const length = Math.min(bytes, size);
      return (await file.read(Buffer.alloc(length), 0, length, size - length)).buffer;
    };
    const end = await tail(MAX_END_OF_ZIP_BYTES);
    const directoryBytes = end.readUInt32LE(end.lastIndexOf(END_OF_ZIP) + 12);
    const directory = await tail(Math.min(directoryBytes, MAX_DIRECTORY_BYTES) + end.length);
    return directory.includes('/clients/NetworkClient.class') || directory.includes('/kafka-clients-');
  } finally {
    await file.close();
  }
}

/** A JVM keeps open each jar from which it has loaded a class. */
async function hasKafkaClient(pid: number): Promise<boolean> {
  const jars: string[] = [];
  for (const descriptor of await readdir(`/proc/${pid}/fd`)) {
    const path = `/proc/${pid}/fd/${descriptor}`;
    const target = await readlink(path).catch(() => '');
    if (basename(target).startsWith('kafka-clients')) return true;
    if (/\.[jw]ar( \(deleted\))?$/.test(target)) jars.push(path);
  }
  for (const jar of jars) if (await holdsKafkaClient(jar).catch(() => false)) return true;
  return false;
}

/** This user's JVMs that have a Kafka client, from /proc. */
export async function linuxKafkaJvms(): Promise<JvmProcess[]> {
  const found: JvmProcess[] = [];
  for (const pid of (await readdir('/proc')).map(Number).filter(Number.isInteger)) {
    try {
      const isOwn = (await stat(`/proc/${pid}`)).uid === process.geteuid?.();
      if (isOwn && (await hasLoadedJvm(pid)) && (await hasKafkaClient(pid)))
        found.push({ pid, name: jvmName(await procWords(pid, 'cmdline')) });
    } catch {
      // The process has ended, or does not let itself be read.
    }
  }
  return found.sort((one, other) => one.pid - other.pid);
}
