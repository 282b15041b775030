import { Component, type ReactNode } from 'react';
import { Button } from './button.tsx';
import { Failure } from './placeholder.tsx';
import { messageOf } from './text.ts';

interface BoundaryState {
  message: string | null;
}

/** Keeps a bug in one pane from blanking the window, and with it the Save and Stop buttons. */
export class ErrorBoundary extends Component<{ children: ReactNode }, BoundaryState> {
  override state: BoundaryState = { message: null };

  static getDerivedStateFromError(error: unknown): BoundaryState {
    return { message: messageOf(error) };
  }

  override render(): ReactNode {
    if (this.state.message === null) return this.props.children;
    return (
      <Failure title="This could not be drawn" message={this.state.message}>
        <Button onClick={() => this.setState({ message: null })}>Try again</Button>
      </Failure>
    );
  }
}
