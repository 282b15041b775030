// The access token opens `kaftap web`. It is kept in localStorage, which belongs to one host and port.
// A cookie would go to every port.
const KEY = 'token';

/** From the printed address, until Kaftap has accepted or refused it. */
let given = new URLSearchParams(location.search).get(KEY);

function storedAccessToken(): string | null {
  try {
    return localStorage.getItem(KEY);
  } catch {
    return null;
  }
}

/** Read anew for each attempt, since another tab may have been given the token of a new run. */
export function currentAccessToken(): string | null {
  return given ?? storedAccessToken();
}

/** Only a token that works is stored, so an old address cannot lock out the other tabs. */
export function keepAccessToken(token: string): void {
  try {
    localStorage.setItem(KEY, token);
  } catch {
    // The browser blocks site data. The token stays in the address, where a reload finds it.
    return;
  }
  given = null;
  history.replaceState(null, '', '/');
}

/** Forgets the token from the address after a refusal. Returns whether another one is stored to try. */
export function dropAccessToken(refused: string | null): boolean {
  given = null;
  const next = storedAccessToken();
  return next !== null && next !== refused;
}
