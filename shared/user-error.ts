/** Refuses what a user typed or gave us. The message is one line, names the cause and holds no secret. */
export class UserError extends Error {
  override readonly name = 'UserError';
  /** The option at fault, so that a form can mark its field. */
  readonly option: string | undefined;

  constructor(message: string, option?: string) {
    super(message);
    this.option = option;
  }
}
