// Applies a shop's JavaScript promotion rule to baskets with Rhino. The fault: the basket's values are pasted into
// the script, so Rhino compiles and loads a new class for every coupon.
import java.math.*;
import java.util.*;
import org.mozilla.javascript.*;

public class BasketPromotions {
    static final int BASKETS = 80_000;
    static final String RULE = """
        (function (prices, member) {
            var best = 0;
            for (var i = 0; i < prices.length; i++) {
                for (var j = 0; j < i; j++) {
                    var saving = Math.min(prices[i], prices[j]) / (member ? 2 : 3);
                    if (prices[i] + prices[j] < 5000 && saving > best) best = saving;
                }
            }
            return Math.floor(best);
        })""";
    final Context context;
    final Scriptable scope;
    final Function rule;

    BasketPromotions(Context context) {
        this.context = context;
        scope = context.initSafeStandardObjects();
        rule = (Function) context.evaluateString(scope, RULE, "rule", 1, null);
    }

    long discount(Object[] prices, boolean member, boolean slow) {
        Object saving = slow
            ? context.evaluateString(scope, RULE + "(" + Arrays.toString(prices) + "," + member + ")", "rule", 1, null)
            : rule.call(context, scope, scope, new Object[] {context.newArray(scope, prices), member});
        return (long) Context.toNumber(saving);
    }

    static Object[] basket(Random random) {
        Object[] prices = new Object[30 + random.nextInt(30)];
        for (int n = 0; n < prices.length; n++) prices[n] = 50 + random.nextInt(4_000);
        return prices;
    }

    static String receipt(Object[] prices, long saving) {
        StringBuilder text = new StringBuilder();
        for (Object price : prices) {
            BigDecimal gross = BigDecimal.valueOf((Integer) price, 2);
            text.append(gross).append(" VAT ").append(gross.divide(BigDecimal.valueOf(6), MathContext.DECIMAL64)
                .setScale(2, RoundingMode.HALF_UP)).append('\n');
        }
        return text.append("Saved ").append(BigDecimal.valueOf(saving, 2)).toString();
    }

    public static void main(String[] args) {
        boolean slow = args[0].equals("slow");
        BasketPromotions promotions = new BasketPromotions(Context.enter());
        Random random = new Random(9);
        long checksum = 0;
        for (int n = 0; n < BASKETS; n++) {
            Object[] prices = basket(random);
            boolean coupon = n % 55 == 0;
            long saving = coupon ? promotions.discount(prices, n % 3 == 0, slow) : 0;
            checksum = checksum * 31 + receipt(prices, saving).hashCode();
        }
        Context.exit();
        System.out.println("checksum " + checksum);
    }
}
