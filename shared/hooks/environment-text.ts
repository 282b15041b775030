// The hooks' variables as text to paste.

export interface EnvironmentText {
  /** Where it is to be pasted. */
  place: string;
  lines: string[];
}

const posixQuoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
/** PowerShell takes curly quotes for straight ones. */
const powerShellQuoted = (text: string): string => `'${text.replace(/['‘-‛]/g, '$&$&')}'`;

/** In a shell, what the user already has in a variable stays, behind Kaftap's part. */
export function environmentTexts(variables: Record<string, string>): EnvironmentText[] {
  const lines = (line: (name: string, value: string) => string): string[] =>
    Object.entries(variables).map(([name, value]) => line(name, value));
  const isPath = (name: string): boolean => name.endsWith('PATH');
  const isList = (name: string): boolean => isPath(name) || name.endsWith('OPTIONS');
  return [
    { place: 'IDE', lines: lines((name, value) => `${name}=${value}`) },
    {
      place: 'POSIX shell',
      lines: lines((name, value) => {
        const rest = isList(name) ? `"\${${name}:+${isPath(name) ? ':' : ' '}$${name}}"` : '';
        return `export ${name}=${posixQuoted(value)}${rest}`;
      }),
    },
    {
      place: 'PowerShell',
      lines: lines((name, value) => {
        const own = powerShellQuoted(value);
        const separator = isPath(name) ? '[IO.Path]::PathSeparator' : "' '";
        return `$env:${name} = ${isList(name) ? `(${own}, $env:${name} | Where-Object { $_ }) -join ${separator}` : own}`;
      }),
    },
  ];
}
