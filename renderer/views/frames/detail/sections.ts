import type { ComponentType } from 'react';
import type { FrameDetail, FrameForm, FrameView } from '../../../../shared/describe/frame-detail.ts';
import { MembersSection } from '../records/members-section.tsx';
import { RecordsSection } from '../records/records-section.tsx';
import { FieldTree } from './field-tree.tsx';

export interface SectionProps {
  frame: FrameDetail;
  form: FrameForm;
  /** The frame in that form. */
  view: FrameView;
}

export interface DetailSection {
  id: string;
  title: string;
  appliesTo(frame: FrameDetail): boolean;
  /** Hides the frame's hex view, for a section that shows bytes itself and needs the room. */
  hidesBytes?: true;
  Component: ComponentType<SectionProps>;
}

/** What the pane can show above the bytes. Those that apply to a frame are its tabs. */
export const DETAIL_SECTIONS: DetailSection[] = [
  { id: 'fields', title: 'Fields', appliesTo: () => true, Component: FieldTree },
  {
    id: 'records',
    title: 'Records',
    appliesTo: ({ api, direction }) =>
      (direction === 'request' ? ['Produce'] : ['Fetch', 'ShareFetch']).includes(api),
    hidesBytes: true,
    Component: RecordsSection,
  },
  {
    id: 'members',
    title: 'Members',
    appliesTo: ({ api, direction }) =>
      ['JoinGroup', 'SyncGroup'].includes(api) || (api === 'DescribeGroups' && direction === 'response'),
    Component: MembersSection,
  },
];
