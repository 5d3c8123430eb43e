// Converts travel claims to euros with rates from a provider that allows 200 calls a second.
// The fault: a rate-limit permit is taken even for cache hits.
import com.google.common.cache.*;
import com.google.common.util.concurrent.RateLimiter;
import java.util.*;

public class TravelClaims {
    static boolean slow;
    static final RateLimiter PROVIDER = RateLimiter.create(200);
    static final Cache<String, Long> RATES = CacheBuilder.newBuilder().maximumSize(1_000).build();
    static final String[] CURRENCIES = {"USD", "GBP", "CHF", "SEK", "JPY"};

    record Claim(String currency, int day, long amount) {}

    static List<Claim> claims() {
        Random random = new Random(4);
        List<Claim> claims = new ArrayList<>();
        for (int n = 0; n < 880; n++) {
            claims.add(new Claim(CURRENCIES[random.nextInt(5)], random.nextInt(45), random.nextInt(90_000)));
        }
        return claims;
    }

    static long published(String key) throws InterruptedException {
        Thread.sleep(1); // Stands for the provider's reply time.
        return 5_000 + Math.floorMod(key.hashCode(), 9_000);
    }

    static long rate(Claim claim) throws Exception {
        String key = claim.currency() + "/" + claim.day();
        if (slow) PROVIDER.acquire();
        return RATES.get(key, () -> {
            if (!slow) PROVIDER.acquire();
            return published(key);
        });
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        long sum = 0;
        for (Claim claim : claims()) {
            sum += claim.amount() * rate(claim) / 10_000;
        }
        System.out.println("checksum " + sum);
    }
}
