// Sends a prompt while the session is still starting.

export default function (pi) {
  pi.on("session_start", () => void pi.sendUserMessage("early"));
}
