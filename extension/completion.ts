// Makes Tab complete the arguments of /metrics. Pi asks a command for its completions
// only while letters are typed, and for Tab it offers nothing but file names.

import type { AutocompleteProvider } from "@earendil-works/pi-tui";

/** Returns a provider that tries the completions of /metrics first, and leaves all else to the given one. */
export function withTabForMetrics(provider: AutocompleteProvider): AutocompleteProvider {
  return {
    triggerCharacters: provider.triggerCharacters,
    applyCompletion: provider.applyCompletion.bind(provider),
    shouldTriggerFileCompletion: provider.shouldTriggerFileCompletion?.bind(provider),
    async getSuggestions(lines, row, column, options) {
      const isTabInMetrics = options.force && lines[row]?.startsWith("/metrics ");
      if (isTabInMetrics) {
        const ours = await provider.getSuggestions(lines, row, column, { ...options, force: false });
        if (ours) return ours;
      }
      return provider.getSuggestions(lines, row, column, options);
    },
  };
}
