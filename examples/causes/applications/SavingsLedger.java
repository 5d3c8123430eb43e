// Posts interest to savings accounts and notes which operation made each entry. slow finds the operation's name by
// walking the stack; fixed has the caller pass it.
import java.math.*;
import java.util.*;
import java.util.stream.Stream;

public class SavingsLedger {
    static final Map<String, Long> postedBy = new TreeMap<>();
    static final long[] balances = new long[10_000];
    static boolean slow;

    static void post(int account, long cents, String operation) {
        String source = slow ? StackWalker.getInstance().walk(Stream::toList).get(1).getMethodName() : operation;
        balances[account] += cents;
        postedBy.merge(source, cents, Long::sum);
    }

    static void creditInterest(int account, int days) {
        BigDecimal daily = BigDecimal.valueOf(100 + account % 300, 4).divide(BigDecimal.valueOf(365), MathContext.DECIMAL64);
        BigDecimal growth = BigDecimal.ONE.add(daily).pow(days, MathContext.DECIMAL64).subtract(BigDecimal.ONE);
        post(account, growth.multiply(BigDecimal.valueOf(balances[account])).longValue(), "creditInterest");
    }

    static void deposit(int account, long cents) {
        post(account, cents, "deposit");
    }

    public static void main(String[] args) {
        slow = args[0].equals("slow");
        Random random = new Random(12);
        for (int month = 0; month < 36; month++) {
            for (int account = 0; account < balances.length; account++) {
                deposit(account, random.nextInt(50_000));
                creditInterest(account, 28 + month % 4);
            }
        }
        System.out.println("checksum " + (Arrays.hashCode(balances) + postedBy.hashCode()));
    }
}
