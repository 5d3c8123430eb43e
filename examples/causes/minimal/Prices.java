import java.io.*;
import java.net.*;

/** slow: a round trip for each price. fixed: one for fifty steps. near: the same, beside an idle connection. */
public class Prices {
    static long ask(Socket peer, int count) throws IOException {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            peer.getOutputStream().write(1);
            sum += peer.getInputStream().read();
        }
        return sum;
    }

    static Socket connect(int port) throws IOException {
        Socket peer = new Socket(InetAddress.getLoopbackAddress(), port);
        peer.setTcpNoDelay(true);
        return peer;
    }

    /** It is no JVM, so that its time is not recorded too. It ends with its first connection. */
    static final String PEER = """
        import socket, time
        server = socket.create_server(("127.0.0.1", 0))
        print(server.getsockname()[1], flush=True)
        client = server.accept()[0]
        while client.recv(1):
            time.sleep(0.001)
            client.send(b"7")
        """;

    static void listen(int port) {
        try (Socket idle = connect(port)) {
            idle.getInputStream().read();
        } catch (IOException closed) {
            // The peer has ended.
        }
    }

    public static void main(String[] args) throws Exception {
        int port = Integer.parseInt(new ProcessBuilder("python3", "-c", PEER).start().inputReader().readLine());
        try (Socket peer = connect(port)) {
            if (args[0].equals("near")) new Thread(() -> listen(port)).start();
            Job.Step seldom = step -> ask(peer, step % 50 == 0 ? 1 : 0);
            Job.run(args, step -> ask(peer, 2), seldom, seldom);
        }
    }
}
