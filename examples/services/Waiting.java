import org.apache.catalina.startup.Tomcat;
import org.apache.http.client.methods.HttpGet;
import org.apache.http.impl.nio.client.*;

/**
 * Clients whose own threads read the answers. With `serve` it is their server, whose `main` waits as Tomcat's does.
 * okhttp PORT, apache PORT: 120 calls, each awaited before the next.
 */
public class Waiting {
    public static void main(String[] args) throws Exception {
        if (args[0].equals("serve")) serve();
        String address = "http://127.0.0.1:" + args[1] + "/later/";
        if (args[0].equals("okhttp")) overHttp2(address);
        else asynchronously(address);
        System.exit(0);
    }

    static void serve() throws Exception {
        Tomcat tomcat = TomcatServer.start(new TomcatServer(), 20);
        System.out.println("READY " + tomcat.getConnector().getLocalPort());
        tomcat.getServer().await();
    }

    static void overHttp2(String address) throws Exception {
        var client = new okhttp3.OkHttpClient.Builder().protocols(java.util.List.of(okhttp3.Protocol.H2_PRIOR_KNOWLEDGE)).build();
        for (int i = 0; i < 120; i++) client.newCall(new okhttp3.Request.Builder().url(address + i).build()).execute().close();
    }

    static void asynchronously(String address) throws Exception {
        CloseableHttpAsyncClient client = HttpAsyncClients.createDefault();
        client.start();
        for (int i = 0; i < 120; i++) client.execute(new HttpGet(address + i), null).get();
    }
}
