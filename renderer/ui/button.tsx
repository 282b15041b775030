import './widgets.css';
import type { ComponentProps, ReactNode } from 'react';

interface ButtonProps extends Omit<ComponentProps<'button'>, 'className'> {
  look?: 'plain' | 'primary' | 'quiet' | 'link';
}

export function Button({ look = 'plain', ...rest }: ButtonProps): ReactNode {
  return <button type="button" className={`button button-${look}`} {...rest} />;
}
