import { beforeEach, expect, test, vi } from 'vitest';

import { createSummary } from '../testing/fixtures';
import { groupConversations } from './groups';

const FERRIES = { id: 'project-1', name: 'Ferries' };

beforeEach(() => {
  vi.setSystemTime('2026-04-10T15:00:00');
});

test.each([
  ['2026-04-10T00:00:00', 'Today'],
  ['2026-04-09T23:59:59', 'Yesterday'],
  ['2026-04-08T23:59:59', 'Last 7 days'],
  ['2026-04-03T00:00:00', 'Last 7 days'],
  ['2026-04-02T23:59:59', 'April 2026'],
])('groups local time %s under %s', (updated, expectedHeading) => {
  expect(groupConversations([createSummary('a', { updated })])).toMatchObject([{ heading: expectedHeading }]);
});

test('orders the groups as pinned, projects, dates', () => {
  const groups = groupConversations(
    [
      createSummary('newest'),
      createSummary('in-project', { project_id: FERRIES.id }),
      createSummary('pinned', { is_pinned: true, project_id: FERRIES.id }),
      createSummary('oldest'),
    ],
    [FERRIES],
  );
  expect(groups).toMatchObject([
    { heading: 'Pinned', project: null, summaries: [{ id: 'pinned' }] },
    { heading: 'Ferries', project: FERRIES, summaries: [{ id: 'in-project' }] },
    { heading: 'Today', project: null, summaries: [{ id: 'newest' }, { id: 'oldest' }] },
  ]);
});

test('separates a project from the date group of the same name', () => {
  const project = { id: 'project-1', name: 'Today' };
  const groups = groupConversations([createSummary('a'), createSummary('b', { project_id: project.id })], [project]);
  expect(groups.map((group) => group.project)).toEqual([project, null]);
});

test.each([
  ['', 1],
  [' FERR ', 1],
  ['trains', 0],
])('for the query "%s", has %i groups for an empty project', (query, expectedCount) => {
  expect(groupConversations([], [FERRIES], query)).toHaveLength(expectedCount);
});
