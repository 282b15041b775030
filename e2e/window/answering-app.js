// The built app, with its native questions answered from the start: Playwright can neither reach a dialog nor
// step in before the first one. `--answers` lists the buttons to press, and `--save-as` is the place to choose.
import { app, dialog } from 'electron';

const answers = app.commandLine.getSwitchValue('answers').split(',');
globalThis.questions = [];
dialog.showMessageBox = async (_window, { message, detail, buttons, cancelId }) => {
  globalThis.questions.push(`${message} ${detail}`);
  const response = buttons.findIndex((button) => button.startsWith(answers[0]));
  answers.shift();
  return { response: response < 0 ? cancelId : response };
};
dialog.showSaveDialog = async () => ({ filePath: app.commandLine.getSwitchValue('save-as') });

await import('../../dist/desktop.js');
