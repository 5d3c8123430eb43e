// Has a background worker check and reprice each restaurant's YAML menu with SnakeYAML, and publishes the menus in
// order. The fault: the publisher waits for each result by polling with a sleep that is far longer than the work.
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.*;
import java.util.zip.CRC32;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;

public class MenuPublishing {
    static final int RESTAURANTS = 46, DISHES = 90, CHECK_MILLIS = 100;
    static final String[] ALLERGENS = {"gluten", "milk", "egg", "nuts", "soy", "fish", "celery"};

    private final ExecutorService worker = Executors.newSingleThreadExecutor();
    private final Yaml yaml = new Yaml(new SafeConstructor(new LoaderOptions()));
    private final CRC32 published = new CRC32();
    private final boolean slow;

    MenuPublishing(boolean slow) {
        this.slow = slow;
    }

    static String draft(Random random) {
        StringBuilder text = new StringBuilder();
        for (int dish = 0; dish < DISHES; dish++) {
            text.append("- name: Dish ").append(random.nextInt(5000))
                    .append("\n  cents: ").append(350 + random.nextInt(2500))
                    .append("\n  available: ").append(random.nextInt(12) != 0)
                    .append("\n  allergens: [").append(ALLERGENS[random.nextInt(ALLERGENS.length)]).append("]\n");
        }
        return text.toString();
    }

    String prepare(String draft, long previousRevision) {
        List<Map<String, Object>> dishes = yaml.load(draft);
        dishes.removeIf(dish -> !(Boolean) dish.get("available"));
        for (Map<String, Object> dish : dishes) {
            if (((List<?>) dish.get("allergens")).isEmpty()) throw new IllegalArgumentException("no allergen list");
            dish.put("cents", (Integer) dish.get("cents") * 112 / 1000 * 10 + 9);
        }
        return "follows: " + previousRevision + "\n" + yaml.dump(Map.of("dishes", dishes));
    }

    String outcome(Future<String> job) throws InterruptedException, ExecutionException {
        if (slow) {
            while (!job.isDone()) Thread.sleep(CHECK_MILLIS);
        }
        return job.get();
    }

    void publish(String draft) throws InterruptedException, ExecutionException {
        long revision = published.getValue();
        Future<String> job = worker.submit(() -> prepare(draft, revision));
        published.update(outcome(job).getBytes(StandardCharsets.UTF_8));
    }

    public static void main(String[] args) throws Exception {
        MenuPublishing site = new MenuPublishing(args[0].equals("slow"));
        Random random = new Random(31);
        try {
            for (int restaurant = 0; restaurant < RESTAURANTS; restaurant++) site.publish(draft(random));
        } finally {
            site.worker.shutdown();
        }
        System.out.println("checksum " + site.published.getValue());
    }
}
