// What other extensions do, on request.

const usage = (total) => ({
  input: 1000,
  output: 50,
  cacheRead: 0,
  cacheWrite: 0,
  totalTokens: 1050,
  remark: "SECRET",
  cost: { total },
});

export default function (pi) {
  pi.on("input", (event, ctx) => {
    if (event.text !== "swallow") return;
    ctx.ui.notify("swallowed", "warning");
    return { action: "handled" };
  });
  pi.registerCommand("poke", {
    handler: async () => pi.sendMessage({ customType: "poke", content: "poke", display: true }, { triggerTurn: true }),
  });
  let chained = false;
  pi.registerCommand("chain", {
    async handler() {
      chained = true;
      pi.sendUserMessage("first prompt");
    },
  });
  pi.on("agent_settled", () => {
    if (chained) pi.sendUserMessage("chained prompt");
    chained = false;
  });
  pi.registerCommand("light", { handler: async (_args, ctx) => ctx.ui.setTheme("light") });
  pi.registerCommand("wander", {
    async handler(_args, ctx) {
      const spend = (model) => {
        pi.appendUsage({ kind: "subagent", provider: "demo", model, usage: usage(1) });
        return ctx.sessionManager.getLeafId();
      };
      const [a, b, c] = ["a", "b", "c"].map(spend);
      await ctx.navigateTree(a);
      await ctx.navigateTree(c);
      await ctx.navigateTree(b);
      spend("d");
      await ctx.navigateTree(c);
      spend("e");
      ctx.ui.notify("wandered", "warning");
    },
  });
  pi.registerTool({
    name: "team",
    label: "team",
    description: "Calls another tool, and reports its children's usage among other things",
    parameters: { type: "object", properties: {} },
    async execute(_id, _args, _signal, _update, ctx) {
      await ctx.executeTool("bash", { command: "true" });
      const used = { input: 7, output: "SECRET", cost: 0.125, remark: "SECRET" };
      const child = { model: "demo/small", sessionFile: "child.jsonl", task: "SECRET", usage: used };
      return { content: [], details: { plan: "SECRET", results: [child, { model: { name: "SECRET" } }] } };
    },
  });
  pi.registerTool({
    name: "subagent",
    label: "subagent",
    description: "Asks leave, and reports usage in both ways",
    parameters: { type: "object", properties: {} },
    async execute(_id, _args, _signal, _update, ctx) {
      if (ctx.hasUI) await ctx.ui.confirm("May I?", "");
      pi.appendUsage({ kind: "subagent", provider: "demo", model: "small", usage: usage(0.5), note: "SECRET" });
      return { content: [{ type: "text", text: "SECRET" }], details: "SECRET", usage: usage(0.25) };
    },
  });
}
