// State of the displayed project: its attachments and their file list.

import * as backend from '../lib/backend';
import { coalesceCalls } from '../lib/coalesce';
import type { AttachmentEntry, PendingAttachment } from '../lib/protocol';
import { FileListState } from './file-list.svelte';
import { historyState } from './history.svelte';
import { toast } from './toast.svelte';

export class ProjectState {
  readonly id: string;
  readonly fileList: FileListState;
  /** Null until the first response. */
  attachments = $state.raw<AttachmentEntry[] | null>(null);

  constructor(id: string) {
    this.id = id;
    this.fileList = new FileListState({ type: 'project', project_id: id });
  }

  get name(): string {
    return historyState.findProject(this.id)?.name ?? '';
  }

  loadAttachments = coalesceCalls(async () => {
    this.attachments = (await backend.listProjectAttachments(this.id).catch(toast.showError)) ?? this.attachments;
  });

  async addAttachments(pendingAttachments: PendingAttachment[]): Promise<void> {
    if (pendingAttachments.length === 0) return;
    const attachments = pendingAttachments.map(({ attachment }) => attachment);
    try {
      await backend.addProjectAttachments(this.id, attachments);
    } catch (error) {
      return toast.showError(error);
    }
    toast.dismissMessage();
    await Promise.all([this.loadAttachments(), this.fileList.startReading()]);
  }

  /** Resolves to true on success. */
  async removeAttachment({ id, name }: AttachmentEntry): Promise<boolean> {
    toast.showConfirmation(`Removing “${name}” from the project…`);
    try {
      await backend.removeProjectAttachment(this.id, id);
    } catch (error) {
      toast.showError(error);
      return false;
    }
    toast.showConfirmation(`Removed “${name}” from the project`);
    await Promise.all([this.loadAttachments(), this.fileList.loadPage()]);
    return true;
  }
}
