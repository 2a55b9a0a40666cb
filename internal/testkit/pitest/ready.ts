export default function (pi) {
  pi.on("session_start", (_event, ctx) => {
    if (ctx.mode === "tui") ctx.ui.setStatus("ready", "[ready]");
  });
}
