import { create } from 'zustand';
import { resetWithCapture } from '../capture/store.ts';

/** `following` keeps the newest row in view. */
export const useFrameList = create<{ following: boolean }>(() => ({ following: false }));
resetWithCapture(useFrameList);

export function setFollowing(following: boolean): void {
  useFrameList.setState({ following });
}
