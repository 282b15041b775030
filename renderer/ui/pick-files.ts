/**
 * Opens the system's picker. Its element is not part of the page, so a pick arrives even if live traffic has
 * replaced the button meanwhile. Empty when the user cancels.
 */
export function pickFiles(multiple = false): Promise<File[]> {
  const input = Object.assign(document.createElement('input'), { type: 'file', multiple });
  return new Promise((resolve) => {
    input.addEventListener('change', () => resolve([...(input.files ?? [])]));
    input.addEventListener('cancel', () => resolve([]));
    input.showPicker();
  });
}
