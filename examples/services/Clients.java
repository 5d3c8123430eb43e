import java.net.*;
import java.util.concurrent.Executors;

/** Each HTTP client asks a server in this JVM for its own path three times, with an id and a secret. */
public class Clients {
    public static void main(String[] args) throws Exception {
        String host = "http://127.0.0.1:" + JdkServer.start(Executors.newFixedThreadPool(2)).getAddress().getPort();
        String secret = "?key=" + "hunter".toUpperCase();
        var jdk = java.net.http.HttpClient.newHttpClient();
        var apache4 = org.apache.http.impl.client.HttpClients.createDefault();
        var apache5 = org.apache.hc.client5.http.impl.classic.HttpClients.createDefault();
        var okhttp = new okhttp3.OkHttpClient();
        for (int id = 0; id < 3; id++) {
            HttpURLConnection connection = (HttpURLConnection) URI.create(host + "/url/" + id + secret).toURL().openConnection();
            connection.getResponseCode();
            connection.getInputStream().close();
            var request = java.net.http.HttpRequest.newBuilder(URI.create(host + "/jdk/" + id + secret)).build();
            jdk.send(request, java.net.http.HttpResponse.BodyHandlers.ofString());
            apache4.execute(new org.apache.http.client.methods.HttpGet(host + "/apache4/" + id + secret)).close();
            apache5.execute(new org.apache.hc.client5.http.classic.methods.HttpGet(host + "/apache5/" + id + secret), answer -> null);
            okhttp.newCall(new okhttp3.Request.Builder().url(host + "/okhttp/" + id + secret).build()).execute().close();
        }
        System.exit(0);
    }
}
