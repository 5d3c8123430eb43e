// Confirms the VAT numbers of traders with a registry over HTTP.
// The fault: a permanent 404 is retried with back-off.
import com.google.gson.*;
import com.sun.net.httpserver.HttpServer;
import java.io.*;
import java.net.*;
import java.util.*;

public class VatRegister {
    static boolean slow;
    static HttpServer registry() throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", call -> {
            int id = Integer.parseInt(call.getRequestURI().getPath().substring(1));
            byte[] body = new Gson().toJson(Map.of("office", id % 89)).getBytes();
            call.sendResponseHeaders(id % 100 == 7 ? 404 : 200, body.length);
            call.getResponseBody().write(body);
            call.close();
        });
        server.start();
        return server;
    }

    static int confirm(int port, int trader) throws Exception {
        URL url = new URL("http://127.0.0.1:" + port + "/" + trader);
        for (int attempt = 0; attempt < 5; attempt++) {
            if (attempt > 0) Thread.sleep(20L << attempt);
            HttpURLConnection call = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
            int status = call.getResponseCode();
            try (InputStream in = status == 200 ? call.getInputStream() : call.getErrorStream()) {
                String body = new String(in.readAllBytes());
                if (status == 200) return new Gson().fromJson(body, JsonObject.class).get("office").getAsInt();
            }
            if (!slow && status < 500) break;
        }
        return -1;
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        long sum = 0;
        HttpServer server = registry();
        try {
            for (int n = 0; n < 600; n++) {
                sum = sum * 31 + confirm(server.getAddress().getPort(), n);
            }
        } finally {
            server.stop(0);
        }
        System.out.println("checksum " + sum);
    }
}
