// Builds a research grant's spending workbook with Apache POI and reads its totals back. The fault: every formula in
// the workbook is evaluated after each line is added, instead of once at the end.
import java.io.*;
import java.util.*;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.apache.poi.ss.usermodel.*;

public class GrantBudget {
    static final int LINES = 1_000;
    static final String[] HEADINGS = {"Travel", "Reagents", "Equipment", "Salaries", "Publishing", "Fieldwork"};

    record Purchase(String heading, int quantity, double price, double overheadRate) {}

    static List<Purchase> purchases() {
        Random random = new Random(5);
        List<Purchase> purchases = new ArrayList<>();
        for (int n = 0; n < LINES; n++) {
            purchases.add(new Purchase(HEADINGS[random.nextInt(HEADINGS.length)], 1 + random.nextInt(12),
                    random.nextInt(90_000) / 100.0, random.nextInt(5) * 0.05));
        }
        return purchases;
    }

    static Sheet startSheet(Workbook book) {
        Sheet sheet = book.createSheet("Spending");
        Row titles = sheet.createRow(0);
        String[] names = {"Heading", "Quantity", "Price", "Rate", "Direct", "Overhead", "Claim"};
        for (int column = 0; column < names.length; column++) titles.createCell(column).setCellValue(names[column]);
        return sheet;
    }

    static void addLine(Sheet sheet, Purchase purchase, boolean slow) {
        Row row = sheet.createRow(sheet.getLastRowNum() + 1);
        int n = row.getRowNum() + 1;
        row.createCell(0).setCellValue(purchase.heading());
        row.createCell(1).setCellValue(purchase.quantity());
        row.createCell(2).setCellValue(purchase.price());
        row.createCell(3).setCellValue(purchase.overheadRate());
        row.createCell(4).setCellFormula("B" + n + "*C" + n);
        row.createCell(5).setCellFormula("ROUND(E" + n + "*D" + n + ",2)");
        row.createCell(6).setCellFormula("IF(A" + n + "=\"Equipment\",E" + n + ",E" + n + "+F" + n + ")");
        if (slow) sheet.getWorkbook().getCreationHelper().createFormulaEvaluator().evaluateAll();
    }

    static long claims(Sheet sheet) {
        long checksum = 0;
        for (int n = 1; n <= sheet.getLastRowNum(); n++) {
            checksum = checksum * 31 + Math.round(sheet.getRow(n).getCell(6).getNumericCellValue() * 100);
        }
        return checksum;
    }

    public static void main(String[] args) throws IOException {
        boolean slow = args[0].equals("slow");
        try (Workbook book = new HSSFWorkbook()) {
            Sheet sheet = startSheet(book);
            for (Purchase purchase : purchases()) addLine(sheet, purchase, slow);
            if (!slow) book.getCreationHelper().createFormulaEvaluator().evaluateAll();
            ByteArrayOutputStream file = new ByteArrayOutputStream();
            book.write(file);
            System.out.println("checksum " + (claims(sheet) + file.size()));
        }
    }
}
