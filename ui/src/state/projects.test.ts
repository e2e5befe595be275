import { expect, test } from 'vitest';

import { createAttachment, createConversation } from '../testing/fixtures';
import { createStateFixture } from '../testing/state-fixture';

const PROJECT = { id: 'project-1', name: 'Ferries' };

test('keeps a project open when an earlier request for a conversation resolves', async () => {
  const { commands, workspace } = await createStateFixture();
  const response = Promise.withResolvers();
  commands.get_conversation.mockReturnValue(response.promise);
  const opening = workspace.openConversation('a');
  workspace.openProject(PROJECT.id);
  response.resolve(createConversation('a'));
  await opening;
  expect(workspace.currentProject?.id).toBe(PROJECT.id);
});

test('starts a plain new question outside the project of an unused one', async () => {
  const { workspace } = await createStateFixture();
  workspace.openProject(PROJECT.id);
  workspace.startProjectChat(PROJECT.id);
  expect([workspace.currentProject, workspace.currentChat.projectId]).toEqual([null, PROJECT.id]);
  workspace.startNewChat();
  expect(workspace.currentChat.projectId).toBeNull();
});

test('starts reading after files are added, and not after they are refused', async () => {
  const { commands, toast, workspace } = await createStateFixture();
  workspace.openProject(PROJECT.id);
  commands.add_project_attachments.mockRejectedValueOnce({ code: 'too_long', message: 'Too many.' });
  await workspace.currentProject?.addAttachments([createAttachment('reports')]);
  expect(toast.message?.text).toBe('Too many.');
  expect(commands.start_reading_files).not.toHaveBeenCalled();
  await workspace.currentProject?.addAttachments([createAttachment('reports')]);
  expect(toast.message).toBeNull();
  expect(commands.start_reading_files).toHaveBeenCalledOnce();
});

test('changes the project of an open conversation only if the move succeeds', async () => {
  const { commands, moveConversation, workspace } = await createStateFixture();
  await workspace.openConversation('a');
  await moveConversation('a', PROJECT);
  commands.update_conversation.mockRejectedValue({ code: 'storage', message: 'Full.' });
  await moveConversation('a', null);
  expect(workspace.currentChat.projectId).toBe(PROJECT.id);
});

test('closes a project when it is dissolved', async () => {
  const { dissolveProject, toast, workspace } = await createStateFixture();
  workspace.openProject(PROJECT.id);
  await dissolveProject(PROJECT.id);
  expect(workspace.currentProject).toBeNull();
  expect(toast.message?.text).toMatch(/conversations are kept/);
});

test('hides a project while it is being dissolved, and shows it again after a failure', async () => {
  const { commands, dissolveProject, historyState } = await createStateFixture();
  commands.list_conversations.mockReturnValue({ summaries: [], has_older: false, projects: [PROJECT] });
  commands.dissolve_project.mockRejectedValue({ code: 'storage', message: 'Failed.' });
  await historyState.refreshList();
  const dissolving = dissolveProject(PROJECT.id);
  expect(historyState.projects).toEqual([]);
  await dissolving;
  expect(historyState.projects).toEqual([PROJECT]);
});
