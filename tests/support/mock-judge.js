// Stand-ins for the model that judges claims and for the one that corrects contradicted sentences.

/** The share of a claim's words that a source line needs for the default ruling to be `supported`. */
const MIN_SUPPORTING_OVERLAP = 0.5;

/**
 * @typedef {{number: number, text: string, citations: number[]}} JudgedClaim
 * @typedef {{id: string, text: string}} SourceLine
 * @typedef {{body: object, prompt: string, claims: JudgedClaim[], lines: SourceLine[]}} JudgeRequest
 */

/** @type {(content: string | {text: string}[] | undefined) => string} */
const joinText = (content = '') => (typeof content === 'string' ? content : content.map(({ text }) => text).join(''));

/** @type {(text: string) => string[]} */
const splitWords = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/**
 * Identifies the role of a model request of any protocol by its system prompt.
 * @param {object} body
 * @returns {'judge' | 'repair' | undefined}
 */
export function findCheckRole(body) {
  const systemMessage = body.messages?.find(({ role }) => role === 'system');
  const systemPrompt = joinText(body.system ?? body.instructions ?? systemMessage?.content);
  if (systemPrompt.startsWith('You judge whether')) return 'judge';
  if (systemPrompt.startsWith('You correct sentences')) return 'repair';
}

/**
 * @param {object} body
 * @returns {JudgeRequest}
 */
export function parseJudgeRequest(body) {
  const prompt = joinText((body.messages ?? body.input).at(-1).content);
  const claims = [...prompt.matchAll(/^Claim (\d+): (.*?)(?: ((?:\[\d+\])+))?$/gm)].map(
    ([, number, text, markers]) => ({
      number: Number(number),
      text,
      citations: markers?.match(/\d+/g).map(Number) ?? [],
    }),
  );
  const lines = [...prompt.matchAll(/^> \((\d+\.\d+)\) (.*)$/gm)].map(([, id, text]) => ({ id, text }));
  return { body, prompt, claims, lines };
}

/**
 * Returns the line of a cited source that has the largest share of the words of `text`.
 * @param {SourceLine[]} lines
 * @param {number[]} citations
 * @param {string} text
 * @returns {{id: string, overlap: number} | undefined}
 */
function findClosestLine(lines, citations, text) {
  const words = new Set(splitWords(text));
  return lines
    .filter(({ id }) => citations.length === 0 || citations.includes(parseInt(id)))
    .map(({ id, text }) => ({ id, overlap: words.intersection(new Set(splitWords(text))).size / words.size }))
    .toSorted((left, right) => right.overlap - left.overlap)[0];
}

/**
 * Returns a reply function for `MockServer.judge`. `selectRuling(claimText)` returns fields of that claim's ruling,
 * `null` to skip the claim, or `undefined` for a ruling by word overlap. The field `quote` selects the evidence line.
 * @param {(claimText: string) => object | null | undefined} [selectRuling]
 * @returns {(request: JudgeRequest) => string}
 */
export function createJudge(selectRuling = () => undefined) {
  return ({ claims, lines }) => {
    const rulings = claims.flatMap(({ number, text, citations }) => {
      const selection = selectRuling(text);
      if (selection === null) return [];
      const { quote = text, ...fields } = selection ?? {};
      const line = findClosestLine(lines, citations, quote);
      const isFactual = citations.length > 0 || /\d/.test(text);
      const unmatchedRuling = isFactual ? 'no_evidence' : 'not_a_claim';
      const ruling = line?.overlap >= MIN_SUPPORTING_OVERLAP ? 'supported' : unmatchedRuling;
      return { claim: number, ruling, evidence: line ? [line.id] : [], ...fields };
    });
    return rulings.map((ruling) => JSON.stringify(ruling)).join('\n') || '{}';
  };
}
