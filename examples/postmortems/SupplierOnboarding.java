// Scores supplier applications with ratings that it gets from a credit service through OkHttp. The fault: it makes
// one round trip for each supplier, one after another, though the service takes a hundred numbers in a request.
import com.google.gson.Gson;
import com.sun.net.httpserver.*;
import java.io.IOException;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.locks.LockSupport;
import okhttp3.*;

public class SupplierOnboarding {
    static final int SUPPLIERS = 400, MONTHS = 48, TRIALS = 600;
    static final Gson GSON = new Gson();
    static final OkHttpClient CLIENT = new OkHttpClient.Builder().proxy(java.net.Proxy.NO_PROXY).build();
    static String url;

    record Application(int number, int reserve, int monthlySwing) {}

    static void answer(HttpExchange exchange) throws IOException {
        String request = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
        int[] numbers = GSON.fromJson(request, int[].class);
        LockSupport.parkNanos(8_000_000L + 50_000L * numbers.length);
        int[] ratings = Arrays.stream(numbers).map(n -> n % 97).toArray();
        byte[] body = GSON.toJson(ratings).getBytes(StandardCharsets.UTF_8);
        exchange.sendResponseHeaders(200, body.length);
        exchange.getResponseBody().write(body);
        exchange.close();
    }

    static int[] fetchRatings(List<Application> applications) throws IOException {
        String json = GSON.toJson(applications.stream().mapToInt(Application::number).toArray());
        Request request = new Request.Builder().url(url).post(RequestBody.create(null, json)).build();
        try (Response response = CLIENT.newCall(request).execute()) {
            if (!response.isSuccessful()) throw new IOException("credit service: " + response.code());
            return GSON.fromJson(response.body().string(), int[].class);
        }
    }

    static int shortfalls(Application application, int rating) {
        SplittableRandom random = new SplittableRandom(application.number());
        int failed = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            double cash = application.reserve();
            for (int month = 0; month < MONTHS && cash >= 0; month++) {
                cash += 4 * rating + application.monthlySwing() * random.nextGaussian();
            }
            if (cash < 0) failed++;
        }
        return failed;
    }

    static long review(List<Application> group, boolean slow) throws IOException {
        int[] ratings = slow ? null : fetchRatings(group);
        long scores = 0;
        for (int i = 0; i < group.size(); i++) {
            Application application = group.get(i);
            int rating = slow ? fetchRatings(List.of(application))[0] : ratings[i];
            scores = scores * 31 + shortfalls(application, rating);
        }
        return scores;
    }

    public static void main(String[] args) throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer service = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        service.createContext("/ratings", SupplierOnboarding::answer);
        service.start();
        url = "http://127.0.0.1:" + service.getAddress().getPort() + "/ratings";
        Random random = new Random(8);
        List<Application> all = new ArrayList<>();
        for (int i = 0; i < SUPPLIERS; i++) {
            all.add(new Application(random.nextInt(90_000_000), random.nextInt(50_000), random.nextInt(4000)));
        }
        try {
            long checksum = 0;
            for (int from = 0; from < SUPPLIERS; from += 100) {
                checksum += review(all.subList(from, Math.min(SUPPLIERS, from + 100)), args[0].equals("slow"));
            }
            System.out.println("checksum " + checksum);
        } finally {
            CLIENT.connectionPool().evictAll();
            service.stop(0);
        }
    }
}
