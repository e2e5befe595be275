// Operations on whole projects: create, rename, dissolve, and move a conversation.

import * as backend from '../lib/backend';
import type { ProjectSummary } from '../lib/protocol';
import { historyState } from './history.svelte';
import { toast } from './toast.svelte';
import { workspace } from './workspace.svelte';

/** Rejects if `name` is invalid, so that the dialog can show the error. */
export async function createProject(name: string): Promise<ProjectSummary> {
  const project = await backend.createProject(name);
  await historyState.refreshList();
  return project;
}

/** Rejects if `name` is invalid, so that the dialog can show the error. */
export async function renameProject(projectId: string, name: string): Promise<void> {
  await backend.renameProject(projectId, name);
  await historyState.refreshList();
}

export async function dissolveProject(projectId: string): Promise<void> {
  // Closed first, so that its file list does not poll a project that is gone.
  workspace.startNewChat();
  historyState.dissolvingProjectIds = [...historyState.dissolvingProjectIds, projectId];
  toast.showConfirmation('Dissolving the project…');
  await backend
    .dissolveProject(projectId)
    .then(() => toast.showConfirmation('Project dissolved. Its conversations are kept'), toast.showError);
  await historyState.refreshList();
  historyState.dissolvingProjectIds = historyState.dissolvingProjectIds.filter((id) => id !== projectId);
}

/** A `project` of null takes the conversation out of its project. */
export async function moveConversation(conversationId: string, project: ProjectSummary | null): Promise<void> {
  if (!(await workspace.updateConversation(conversationId, { project_id: project?.id ?? null }))) return;
  toast.showConfirmation(
    project
      ? `Moved to “${project.name}”. Its next question can use the project’s files`
      : 'Taken out of the project. It keeps the files that it had',
  );
}
