// A tool that switches to another model in the middle of a run.
export default function (pi) {
  pi.registerTool({
    name: "switch",
    label: "switch",
    description: "Switches to a second model",
    parameters: { type: "object", properties: {} },
    async execute(_id, _args, _signal, _update, ctx) {
      await pi.setModel({ ...ctx.model, id: "second", name: "second" });
      return { content: [{ type: "text", text: "done" }] };
    },
  });
}
