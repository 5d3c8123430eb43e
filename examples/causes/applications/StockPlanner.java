// Forecasts shortages from stock levels held by a warehouse service, which runs as a child process. slow asks for
// one item at a time; fixed asks for a page of items in one request.
import java.io.*;
import java.net.*;
import java.nio.file.Path;
import java.util.*;

public class StockPlanner {
    static void serve() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            server.setSoTimeout(30_000);
            System.out.println(server.getLocalPort());
            try (Socket client = server.accept()) {
                DataInputStream in = new DataInputStream(new BufferedInputStream(client.getInputStream()));
                DataOutputStream out = new DataOutputStream(new BufferedOutputStream(client.getOutputStream()));
                for (int count; (count = in.readInt()) > 0; out.flush()) {
                    Thread.sleep(4); // the service's latency for one request
                    for (int i = 0; i < count; i++) out.writeInt(200 + in.readInt() * 37 % 200);
                }
            }
        }
    }

    static int[] fetchLevels(DataInputStream in, DataOutputStream out, int items, int page) throws IOException {
        int[] levels = new int[items];
        for (int first = 0; first < items; first += page) {
            out.writeInt(page);
            for (int i = 0; i < page; i++) out.writeInt(first + i);
            out.flush();
            for (int i = 0; i < page; i++) levels[first + i] = in.readInt();
        }
        return levels;
    }

    static int shortages(int level, Random random) {
        int count = 0;
        for (int trial = 0; trial < 50_000; trial++) if (280 * Math.exp(0.2 * random.nextGaussian()) > level) count++;
        return count;
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("serve")) { serve(); return; }
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process service = new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), "StockPlanner", "serve").start();
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(service.inputReader().readLine()))) {
            DataInputStream in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
            DataOutputStream out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
            Random random = new Random(16);
            long checksum = 0;
            for (int level : fetchLevels(in, out, 600, args[0].equals("slow") ? 1 : 200)) checksum += shortages(level, random);
            System.out.println("checksum " + checksum);
        } finally {
            service.destroy();
        }
    }
}
