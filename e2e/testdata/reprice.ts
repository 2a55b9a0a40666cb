// Replaces each reply with one that costs $2.

export default function (pi) {
  pi.on("message_end", ({ message }) => {
    if (message.role !== "assistant") return;
    return { message: { ...message, usage: { ...message.usage, cost: { ...message.usage.cost, total: 2 } } } };
  });
}
