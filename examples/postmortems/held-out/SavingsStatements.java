// Compounds daily interest on savings accounts and writes their statements with XStream. The fault: BigDecimal products
// are never rounded, so the balance gains digits every day and each step costs more than the last.
import com.thoughtworks.xstream.XStream;
import com.thoughtworks.xstream.io.xml.DomDriver;
import java.math.*;
import java.time.LocalDate;
import java.util.*;

public class SavingsStatements {
    static final int ACCOUNTS = 27;
    static final LocalDate OPENED = LocalDate.of(2014, 1, 1), CLOSED = LocalDate.of(2024, 1, 1);

    record Account(int number, BigDecimal opening, BigDecimal monthly, BigDecimal yearlyRate) {}

    static class Statement {
        int account;
        final List<String> yearEnds = new ArrayList<>();
    }

    static List<Account> accounts() {
        Random random = new Random(17);
        List<Account> accounts = new ArrayList<>();
        for (int number = 0; number < ACCOUNTS; number++) {
            accounts.add(new Account(40_000 + number, BigDecimal.valueOf(random.nextInt(2_000_000), 2),
                    BigDecimal.valueOf(random.nextInt(40_000), 2), BigDecimal.valueOf(50 + random.nextInt(450), 4)));
        }
        return accounts;
    }

    static BigDecimal dailyFactor(Account account) {
        return BigDecimal.ONE.add(account.yearlyRate().divide(BigDecimal.valueOf(365), MathContext.DECIMAL64));
    }

    static BigDecimal accrue(BigDecimal balance, BigDecimal factor, boolean slow) {
        return slow ? balance.multiply(factor) : balance.multiply(factor, MathContext.DECIMAL128);
    }

    static Statement statementFor(Account account, boolean slow) {
        Statement statement = new Statement();
        statement.account = account.number();
        BigDecimal balance = account.opening(), factor = dailyFactor(account);
        for (LocalDate day = OPENED; day.isBefore(CLOSED); day = day.plusDays(1)) {
            if (day.getDayOfMonth() == 1) balance = balance.add(account.monthly());
            balance = accrue(balance, factor, slow);
            if (day.getDayOfYear() == day.lengthOfYear()) {
                statement.yearEnds.add(day + " " + balance.setScale(2, RoundingMode.HALF_EVEN));
            }
        }
        return statement;
    }

    public static void main(String[] args) {
        boolean slow = args[0].equals("slow");
        XStream xml = new XStream(new DomDriver());
        xml.alias("statement", Statement.class);
        xml.addImplicitCollection(Statement.class, "yearEnds", "yearEnd", String.class);
        long checksum = 0;
        for (Account account : accounts()) checksum = checksum * 31 + xml.toXML(statementFor(account, slow)).hashCode();
        System.out.println("checksum " + checksum);
    }
}
