// Places seed orders with a stock server over a length-prefixed TCP protocol.
// The fault: header and body are written apart, so Nagle's algorithm waits for a delayed ACK.
import com.google.gson.Gson;
import java.io.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.util.*;

public class SeedOrders {
    static boolean slow;
    static void serve(ServerSocket server) {
        try (Socket peer = server.accept()) {
            DataInputStream in = new DataInputStream(new BufferedInputStream(peer.getInputStream()));
            for (int size; (size = in.readInt()) > 0; ) {
                byte[] order = in.readNBytes(size);
                Thread.sleep(10); // Stands for the stock check.
                peer.getOutputStream().write(ByteBuffer.allocate(4).putInt(Arrays.hashCode(order)).array());
            }
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static int place(Socket link, byte[] order) throws IOException {
        OutputStream out = link.getOutputStream();
        if (slow) {
            out.write(ByteBuffer.allocate(4).putInt(order.length).array());
            out.write(order);
        } else {
            out.write(ByteBuffer.allocate(4 + order.length).putInt(order.length).put(order).array());
        }
        return ByteBuffer.wrap(link.getInputStream().readNBytes(4)).getInt();
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        long sum = 0;
        Gson json = new Gson();
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket link = new Socket(server.getInetAddress(), server.getLocalPort())) {
            new Thread(() -> serve(server), "stock").start();
            for (int n = 0; n < 88; n++) {
                sum = sum * 31 + place(link, json.toJson(List.of("barley", n)).getBytes());
            }
            link.getOutputStream().write(new byte[4]);
        }
        System.out.println("checksum " + sum);
    }
}
