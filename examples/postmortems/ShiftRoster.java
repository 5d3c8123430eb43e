// Writes a staff roster workbook with POI, with a merged heading cell for each shift. The fault: addMergedRegion
// checks each new region against all earlier ones.
import java.io.*;
import java.time.*;
import java.util.*;
import java.util.zip.CRC32;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.apache.poi.ss.usermodel.*;
import org.apache.poi.ss.util.CellRangeAddress;

public class ShiftRoster {
    static final int SHIFTS = 19_000;
    static final String[] WARDS = {"Acute", "Maternity", "Theatres", "Children", "Recovery"};
    static final int NURSES = 900, SITES = 2;

    static void heading(Sheet sheet, int row, String text, boolean slow) {
        sheet.createRow(row).createCell(0).setCellValue(text);
        CellRangeAddress span = new CellRangeAddress(row, row, 0, 11);
        if (slow) sheet.addMergedRegion(span);
        else sheet.addMergedRegionUnsafe(span);
    }

    static void staff(Row row, Random random) {
        for (int column = 0; column < 12; column += 2) {
            row.createCell(column).setCellValue("Nurse " + random.nextInt(NURSES));
            row.createCell(column + 1).setCellValue(4 + random.nextInt(9));
        }
    }

    static byte[] publish(int site, boolean slow) throws IOException {
        Random random = new Random(site);
        try (Workbook book = new HSSFWorkbook()) {
            Sheet sheet = book.createSheet("Roster");
            for (int shift = 0; shift < SHIFTS; shift++) {
                LocalDate day = LocalDate.of(2020, 1, 1).plusDays(shift / 15);
                heading(sheet, shift * 2, WARDS[shift % WARDS.length] + " " + day, slow);
                staff(sheet.createRow(shift * 2 + 1), random);
            }
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            book.write(out);
            return out.toByteArray();
        }
    }

    public static void main(String[] args) throws Exception {
        CRC32 checksum = new CRC32();
        for (int site = 0; site < SITES; site++) checksum.update(publish(site, args[0].equals("slow")));
        System.out.println("checksum " + checksum.getValue());
    }
}
