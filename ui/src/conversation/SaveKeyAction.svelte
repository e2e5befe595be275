<!-- @component Moves the API key in the question box of `chat` to the keychain. -->
<script lang="ts">
  import * as backend from '../lib/backend';
  import RequestError from '../settings/RequestError.svelte';
  import { SettingsRequest } from '../settings/settings-request.svelte';
  import type { ChatState } from '../state/chat.svelte';
  import { toast } from '../state/toast.svelte';

  let { chat }: { chat: ChatState } = $props();
  const request = new SettingsRequest();
  /** The key that was passed to `saveKey`. */
  let submittedKey = '';

  async function saveKey(): Promise<void> {
    const keyMatch = await backend.findApiKey(chat.questionText).catch(toast.showError);
    if (!keyMatch) {
      chat.startError = null;
      return;
    }
    submittedKey = keyMatch.key;
    if (await request.trackCommand(backend.saveKey(keyMatch.service_id, keyMatch.key))) {
      removeKeyFromQuestion();
      toast.showConfirmation('The key is saved in this computer’s keychain');
    }
  }

  function removeKeyFromQuestion(): void {
    chat.editQuestion(chat.questionText.replaceAll(submittedKey, '').trim());
    chat.startError = null;
  }
</script>

<div class="stack">
  <p>
    <button class="button outlined" disabled={request.isPending} onclick={saveKey}>
      {request.isPending ? 'Testing…' : 'Put it in the keychain'}
    </button>
  </p>
  <RequestError {request} onKeyKept={removeKeyFromQuestion} />
</div>
