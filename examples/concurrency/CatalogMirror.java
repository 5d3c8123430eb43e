// Copies product pages from a supplier that runs in a child process. Sixteen workers share an
// HTTP client that keeps its default limit of two connections for each host.
import com.sun.net.httpserver.*;
import java.io.*;
import java.net.*;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.*;
import org.apache.http.client.methods.HttpGet;
import org.apache.http.impl.client.*;
import org.apache.http.util.EntityUtils;

public class CatalogMirror {
  public static void main(String[] args) throws Exception {
    boolean slow = args[0].equals("slow");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classPath = System.getProperty("java.class.path");
    Process supplier = new ProcessBuilder(java, "-cp", classPath, Supplier.class.getName())
        .redirectError(ProcessBuilder.Redirect.INHERIT).start();
    HttpClientBuilder builder = HttpClients.custom();
    if (!slow) builder.setMaxConnPerRoute(16);
    ExecutorService workers = Executors.newFixedThreadPool(16);
    try (CloseableHttpClient client = builder.build()) {
      String base = "http://127.0.0.1:" + supplier.inputReader().readLine() + "/products/";
      List<Callable<Integer>> pages = new ArrayList<>();
      for (int product = 0; product < 80; product++) {
        String url = base + product;
        pages.add(() -> fetchProduct(client, url));
      }
      long total = 0;
      for (Future<Integer> page : workers.invokeAll(pages)) total += page.get();
      System.out.println("checksum " + total);
    } finally {
      workers.shutdown();
      supplier.destroy();
    }
  }

  static int fetchProduct(CloseableHttpClient client, String url) throws IOException {
    try (var response = client.execute(new HttpGet(url))) {
      return EntityUtils.toString(response.getEntity()).hashCode();
    }
  }

  /** Stands in for the supplier's site, and ends when its parent does. */
  public static class Supplier {
    public static void main(String[] args) throws IOException {
      System.setProperty("sun.net.httpserver.nodelay", "true");
      HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 100);
      server.setExecutor(Executors.newFixedThreadPool(16));
      server.createContext("/products", Supplier::page);
      server.start();
      System.out.println(server.getAddress().getPort());
      System.in.read();
      System.exit(0);
    }

    static void page(HttpExchange exchange) throws IOException {
      try (exchange) {
        Thread.sleep(80);
        byte[] body = ("Details of " + exchange.getRequestURI()).repeat(40).getBytes();
        exchange.sendResponseHeaders(200, body.length);
        exchange.getResponseBody().write(body);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
