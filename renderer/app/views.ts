import type { View, ViewId } from '../state/navigation.ts';
import { checkView } from '../views/check/check-view.tsx';
import { diffView } from '../views/diff/diff-view.tsx';
import { framesView } from '../views/frames/frames-view.tsx';
import { groupsView } from '../views/groups/groups-view.tsx';
import { handshakeView } from '../views/handshake/handshake-view.tsx';
import { overviewView } from '../views/overview/overview-view.tsx';
import { recordsView } from '../views/records/records-view.tsx';
import { versionsView } from '../views/versions/versions-view.tsx';

/** In the order of their tabs. The type makes the compiler name a view that is missing here. */
const VIEWS_BY_ID: { [Id in ViewId]: View<Id> } = {
  frames: framesView,
  handshake: handshakeView,
  groups: groupsView,
  records: recordsView,
  versions: versionsView,
  diff: diffView,
  overview: overviewView,
  check: checkView,
};

export const VIEWS: View[] = Object.values(VIEWS_BY_ID);
