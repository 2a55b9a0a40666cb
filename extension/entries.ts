// Finds a session's new entries, and copies the fields of them that may leave Pi.
// Every such field is named here, and none holds a prompt, a reply or a tool's text.

import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";

type Fields = Record<string, unknown>;

const TOKEN_COUNTS = ["input", "output", "cacheRead", "cacheWrite"];
const TIMES = ["timestamp", "durationMs"];
/** This much of an error's message is enough to tell its kind. The rest may quote the request. */
const MAX_ERROR_LENGTH = 300;
/** The entries of a damaged session may form a loop, so a walk through them needs a limit. */
const MAX_WALK_LENGTH = 1000;

/** Returns a function that gives the entries that were saved since it was last called. */
export function followEntries(session: ExtensionContext["sessionManager"]): () => SessionEntry[] {
  const existing = session.getEntries();
  let seenCount = existing.length;
  let lastSeenId = existing.at(-1)?.id;

  /** Walks back from the newest entry. Returns nothing if the walk does not reach the last entry that was seen. */
  function walkBack(): SessionEntry[] | undefined {
    const walked: SessionEntry[] = [];
    let entry = session.getLeafEntry();
    while (entry && entry.id !== lastSeenId && walked.length < MAX_WALK_LENGTH) {
      walked.push(entry);
      entry = session.getEntry(entry.parentId ?? "");
    }
    return entry?.id === lastSeenId ? walked.reverse() : undefined;
  }

  return () => {
    // getEntries copies the whole session, so it is used only when the user has moved to another branch.
    const added = walkBack() ?? session.getEntries().slice(seenCount);
    seenCount += added.length;
    lastSeenId = added.at(-1)?.id ?? lastSeenId;
    return added;
  };
}

/** Returns what may leave Pi of a session entry, or nothing if the entry has no usage. */
export function withoutText(entry: object): object | undefined {
  const head = stringsOf(entry, ["type", "timestamp", "kind", "provider", "model"]);
  const usage = usageOf(fieldsOf(entry));
  if (usage) return { ...head, usage };
  const details = fieldsOf(fieldsOf(entry).details);
  const commandResults = subagentResultsOf(fieldsOf(details.result).details);
  if (commandResults.length > 0) return { ...head, details: { result: { details: { results: commandResults } } } };
  const message = messageOf(fieldsOf(fieldsOf(entry).message));
  return message && { ...head, message };
}

function messageOf(message: Fields): Fields | undefined {
  if (message.role === "assistant") return replyOf(message);
  if (message.role === "toolResult") return toolResultOf(message);
  return undefined;
}

function replyOf(message: Fields): Fields {
  return {
    ...numbersOf(message, TIMES),
    ...stringsOf(message, ["role", "provider", "model", "responseModel", "responseId", "stopReason", "thinkingLevel"]),
    usage: usageOf(message),
    blocks: itemsOf(message.content).map(blockTypeOf),
    errorMessage: errorOf(message),
  };
}

function errorOf({ errorMessage }: Fields): string | undefined {
  return typeof errorMessage === "string" ? errorMessage.slice(0, MAX_ERROR_LENGTH) : undefined;
}

function blockTypeOf(block: Fields): unknown {
  return block.redacted ? "redacted" : stringsOf(block, ["type"]).type;
}

function toolResultOf(message: Fields): Fields | undefined {
  const usage = usageOf(message);
  const completions = itemsOf(fieldsOf(message.details).completions);
  const results = [message.details, ...completions].flatMap(subagentResultsOf);
  const details = results.length > 0 ? { results } : undefined;
  if (!usage && !details) return undefined;
  return { ...numbersOf(message, TIMES), ...stringsOf(message, ["role", "toolName"]), usage, details };
}

function subagentResultsOf(details: unknown): Fields[] {
  const results = itemsOf(fieldsOf(details).results).filter((result) => result.usage);
  return results.map((result) => ({
    ...stringsOf(result, ["model", "sessionFile", "stopReason"]),
    usage: usageOf(result),
    errorMessage: errorOf(result),
  }));
}

function usageOf({ usage }: Fields): Fields | undefined {
  if (!usage || typeof usage !== "object") return undefined;
  const cost = fieldsOf(usage).cost;
  const costParts = { ...numbersOf(cost, [...TOKEN_COUNTS, "total"]), ...pick(cost, ["totalFromProvider"], "boolean") };
  // Some subagent extensions give the cost as one number, which then replaces the parts.
  return { cost: costParts, ...numbersOf(usage, [...TOKEN_COUNTS, "cacheWrite1h", "reasoning", "turns", "cost"]) };
}

// Other extensions may put any value anywhere in an entry, so the functions below trust none of Pi's types.

function fieldsOf(value: unknown): Fields {
  return Object(value);
}

function itemsOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fieldsOf) : [];
}

function numbersOf(value: unknown, names: string[]): Fields {
  return pick(value, names, "number");
}

function stringsOf(value: unknown, names: string[]): Fields {
  return pick(value, names, "string");
}

function pick(value: unknown, names: string[], type: "number" | "string" | "boolean"): Fields {
  const fields = fieldsOf(value);
  const picked: Fields = {};
  for (const name of names) {
    if (typeof fields[name] === type) picked[name] = fields[name];
  }
  return picked;
}
