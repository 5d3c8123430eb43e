import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;
import java.util.concurrent.*;

/** The JDK's own server, with the routes of `Service.answer`. With `virtual`, each request gets a virtual thread. */
public class JdkServer {
    public static void main(String[] args) throws Exception {
        Executor threads = args.length == 0 ? Executors.newFixedThreadPool(4)
                : (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        Service.serveUntilInputEnds(start(threads).getAddress().getPort());
    }

    static HttpServer start(Executor threads) throws Exception {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.setExecutor(threads);
        server.createContext("/", exchange -> Service.answer(exchange.getRequestURI().getPath(), () -> {
            exchange.sendResponseHeaders(200, 2);
            exchange.getResponseBody().write("ok".getBytes());
            exchange.close();
            return null;
        }));
        server.start();
        return server;
    }
}
