import { connectionsConnectsChannel, type ConnectionDiagnosticEvent } from "@platformatic/kafka";

/**
 * Checks every host and address before the Kafka client connects to it, including those that a broker advertises.
 * The client has no `lookup` option, but it announces each socket before that starts to connect.
 */
export function guardConnections(check: (host: string) => void): void {
  connectionsConnectsChannel.end.subscribe((event) => {
    const { connection, host } = event as ConnectionDiagnosticEvent<{ host: string }>;
    const guard = (address: string) => {
      try {
        check(address);
      } catch (error) {
        connection.socket.destroy(error as Error);
      }
    };
    guard(host);
    connection.socket?.on("lookup", (error, address) => error ?? guard(address));
  });
}
