// Accrues daily interest on savings accounts over eight years.
// The fault: BigDecimal products are never rounded, so their digits pile up.
import java.math.*;
import java.util.*;
import org.joda.time.LocalDate;

public class SavingsAccrual {
    static boolean slow;
    static final LocalDate START = new LocalDate(2015, 1, 1);

    record Account(int number, BigDecimal opening, int basisPoints) {}

    static Account account(int number) {
        return new Account(number, BigDecimal.valueOf(100_000 + number * 731L, 2), 150 + number % 300);
    }

    static List<BigDecimal> factors(Account account) {
        List<BigDecimal> factors = new ArrayList<>();
        BigDecimal yearly = BigDecimal.valueOf(account.basisPoints(), 4);
        for (LocalDate day = START; day.getYear() < 2023; day = day.plusDays(1)) {
            BigDecimal days = BigDecimal.valueOf(day.dayOfYear().getMaximumValue());
            factors.add(BigDecimal.ONE.add(yearly.divide(days, 14, RoundingMode.HALF_EVEN)));
        }
        return factors;
    }

    static BigDecimal accrue(BigDecimal balance, List<BigDecimal> factors) {
        for (BigDecimal factor : factors) {
            balance = slow ? balance.multiply(factor) : balance.multiply(factor, MathContext.DECIMAL128);
        }
        return balance.setScale(2, RoundingMode.HALF_EVEN);
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        long sum = 0;
        for (int number = 0; number < 250; number++) {
            Account account = account(number);
            sum += accrue(account.opening(), factors(account)).unscaledValue().longValue();
        }
        System.out.println("checksum " + sum);
    }
}
