// Grouping of the conversation list: pinned conversations, then projects, then the others by date.

import type { ConversationSummary, ProjectSummary } from '../lib/protocol';

const MONTH_FORMAT = new Intl.DateTimeFormat('en-GB', { month: 'long', year: 'numeric' });
const DAY_MS = 86_400_000;

/** `project` is null for the group of pinned conversations and for date groups. */
export type ConversationGroup = { heading: string; project: ProjectSummary | null; summaries: ConversationSummary[] };

function formatDateHeading(updatedAt: string): string {
  const startOfToday = new Date().setHours(0, 0, 0, 0);
  const daysAgo = Math.ceil((startOfToday - Date.parse(updatedAt)) / DAY_MS);
  if (daysAgo <= 0) return 'Today';
  if (daysAgo === 1) return 'Yesterday';
  if (daysAgo <= 7) return 'Last 7 days';
  return MONTH_FORMAT.format(new Date(updatedAt));
}

/**
 * `summaries` must be sorted newest first. Their order is preserved within each group. A project without conversations
 * has a group if its name contains `query`.
 */
export function groupConversations(
  summaries: ConversationSummary[],
  projects: ProjectSummary[] = [],
  query = '',
): ConversationGroup[] {
  const pinnedGroup: ConversationGroup = { heading: 'Pinned', project: null, summaries: [] };
  const projectGroups = new Map<string | undefined, ConversationGroup>(
    projects.map((project) => [project.id, { heading: project.name, project, summaries: [] }]),
  );
  const dateGroups = new Map<string, ConversationGroup>();

  function getDateGroup({ updated }: ConversationSummary): ConversationGroup {
    const heading = formatDateHeading(updated);
    const group = dateGroups.get(heading) ?? { heading, project: null, summaries: [] };
    dateGroups.set(heading, group);
    return group;
  }

  for (const summary of summaries) {
    const group = summary.is_pinned ? pinnedGroup : (projectGroups.get(summary.project_id) ?? getDateGroup(summary));
    group.summaries.push(summary);
  }
  const nameFilter = query.trim().toLowerCase();
  return [pinnedGroup, ...projectGroups.values(), ...dateGroups.values()].filter(
    ({ project, summaries }) => summaries.length > 0 || project?.name.toLowerCase().includes(nameFilter),
  );
}
