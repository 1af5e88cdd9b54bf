import java.io.*;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.*;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.io.hfile.*;
import org.apache.hadoop.hbase.regionserver.*;
import org.apache.hadoop.hbase.tool.BulkLoadHFiles;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.io.*;

/**
 * Judges tables and files with HBase's own code. It runs the command in its arguments or, with none, a command for
 * each line of input (a number and the words, between tabs), side by side. Each answer is a line with that number, the
 * output, and a line "." or "! error". Bytes are written as \xFF.
 */
public class HBaseTool {
  static final PrintStream stdout = new PrintStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
  static final ThreadLocal<OutputStream> answer = ThreadLocal.withInitial(() -> stdout);
  static final PrintStream out = new PrintStream(new OutputStream() {
    public void write(int b) throws IOException { answer.get().write(b); }
    public void write(byte[] b, int start, int length) throws IOException { answer.get().write(b, start, length); }
  });
  static final Configuration conf = HBaseConfiguration.create();
  static Connection connection;

  public static void main(String[] args) throws Exception {
    System.setOut(System.err); // stray output would pass for an answer
    connection = ConnectionFactory.createConnection(conf);
    if (args.length > 0) run(Arrays.asList(args));
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; args.length == 0 && (line = in.readLine()) != null; ) {
      List<String> words = Arrays.asList(line.split("\t"));
      new Thread(() -> serve(words.get(0), words.subList(1, words.size()))).start();
    }
    stdout.flush();
    System.exit(0);
  }

  static void serve(String number, List<String> words) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    answer.set(text);
    out.println(number);
    try {
      run(words);
      out.println(".");
    } catch (Throwable e) {
      out.println("! " + e.toString().replace('\n', ' '));
    }
    stdout.write(text.toByteArray(), 0, text.size()); // in one piece
    stdout.flush();
  }

  static void run(List<String> words) throws Exception {
    List<String> args = words.subList(2, words.size());
    if (words.get(1).contains("/")) onPath(words.get(0), new Path(words.get(1)), args);
    else onTable(words.get(0), TableName.valueOf(words.get(1)), args);
  }

  static void onTable(String command, TableName name, List<String> args) throws Exception {
    Table table = connection.getTable(name);
    Admin admin = connection.getAdmin();
    switch (command) {
      case "create" -> create(name, args); // FAMILY[,KEY=VALUE...]... [--split ROW...]
      case "describe" -> out.println(admin.getDescriptor(name));
      case "regions" -> admin.getRegions(name).stream().sorted(RegionInfo.COMPARATOR).forEach(r -> out.println(text(r.getStartKey())));
      case "files" -> { for (Path file : storeFiles(name)) out.println(file); }
      case "put" -> table.put(new Put(bytes(args.get(0))).addColumn(bytes(args.get(1)), bytes(args.get(2)), bytes(args.get(3))));
      case "scan" -> { // older versions and delete markers too
        for (Result row : table.getScanner(new Scan().setRaw(true).readAllVersions())) for (Cell c : row.rawCells()) out.println(whole(c));
      }
      case "cells" -> { for (Result row : table.getScanner(new Scan())) out.print(visible(row)); }
      case "get" -> { // how many of the ROWs there are
        int found = 0;
        for (String row : args) if (!table.get(new Get(bytes(row))).isEmpty()) found++;
        out.println(found);
      }
      case "digest" -> digest(table);
      case "check" -> check(table);
      case "split" -> { // at a ROW, or else in the middle of the first region
        int before = admin.getRegions(name).size();
        if (args.isEmpty()) admin.splitRegionAsync(admin.getRegions(name).get(0).getRegionName()).get();
        else admin.split(name, bytes(args.get(0)));
        await(() -> admin.getRegions(name).size() > before);
      }
      case "close" -> { for (RegionInfo region : admin.getRegions(name)) admin.unassign(region.getRegionName()); } // as a move begins
      case "open" -> { for (RegionInfo region : admin.getRegions(name)) admin.assign(region.getRegionName()); }
      case "compact" -> {
        List<Path> before = storeFiles(name);
        await(() -> {
          if (Collections.disjoint(before, storeFiles(name))) return true;
          // A load may start a compaction of its own, and HBase drops a request that meets one.
          if (admin.getCompactionState(name) == CompactionState.NONE) admin.majorCompact(name);
          Thread.sleep(500); // for the old files to be archived
          return false;
        });
        await(() -> admin.getCompactionState(name) == CompactionState.NONE);
      }
      case "disable" -> admin.disableTable(name);
      case "truncate" -> { admin.disableTable(name); admin.truncateTable(name, true); }
      case "drop" -> { if (admin.isTableEnabled(name)) admin.disableTable(name); admin.deleteTable(name); }
      default -> throw new IllegalArgumentException("there is no command " + command + " for a table");
    }
  }

  static void onPath(String command, Path path, List<String> args) throws Exception {
    FileSystem fs = path.getFileSystem(conf);
    switch (command) {
      case "list" -> { for (var files = fs.listFiles(path, true); files.hasNext(); ) out.println(files.next().getPath()); }
      case "children" -> { for (FileStatus child : fs.listStatus(path)) out.println(child.getPath()); }
      case "chmod" -> fs.setPermission(path, new FsPermission(args.get(0)));
      case "remove" -> fs.delete(path, true);
      case "load" -> BulkLoadHFiles.create(conf).bulkLoad(TableName.valueOf(args.get(0)), path);
      case "write" -> write(fs, path, args); // COMPRESSION ENCODING FIRST END
      case "print" -> { // the metadata, after the checks of row order and family
        HFilePrettyPrinter printer = new HFilePrettyPrinter(conf);
        ByteArrayOutputStream complaints = new ByteArrayOutputStream();
        printer.setPrintStreams(out, new PrintStream(complaints));
        int status = printer.run(new String[] {"-m", "-k", "-a", "-f", path.toString()});
        if (status != 0 || complaints.size() > 0) throw new AssertionError("the printer says: " + complaints);
      }
      case "keys" -> { // of a SequenceFile, as Hadoop's TotalOrderPartitioner reads them
        WritableName.addName(BytesWritable.class, "org.apache.hadoop.hive.ql.io.HiveKey"); // its subclass
        try (SequenceFile.Reader reader = new SequenceFile.Reader(conf, SequenceFile.Reader.file(path))) {
          for (BytesWritable key = new BytesWritable(); reader.next(key, NullWritable.get()); ) out.println(text(key.copyBytes()));
        }
      }
      default -> throw new IllegalArgumentException("there is no command " + command + " for a path");
    }
  }

  static void create(TableName name, List<String> args) throws IOException {
    int split = args.contains("--split") ? args.indexOf("--split") : args.size();
    TableDescriptorBuilder table = TableDescriptorBuilder.newBuilder(name);
    for (String spec : args.subList(0, split)) {
      String[] parts = spec.split("[,=]");
      ColumnFamilyDescriptorBuilder family = ColumnFamilyDescriptorBuilder.newBuilder(bytes(parts[0]));
      for (int i = 1; i < parts.length; i += 2) {
        if (parts[i].contains(".")) family.setConfiguration(parts[i], parts[i + 1]);
        else family.setValue(parts[i], parts[i + 1]);
      }
      table.setColumnFamily(family.build());
    }
    byte[][] rows = args.stream().skip(split + 1).map(HBaseTool::bytes).toArray(byte[][]::new);
    connection.getAdmin().createTable(table.build(), rows.length == 0 ? null : rows);
  }

  static List<Path> storeFiles(TableName name) throws IOException {
    Path folder = new Path(conf.get("hbase.rootdir"), "data/" + name.getNamespaceAsString() + "/" + name.getQualifierAsString());
    List<Path> files = new ArrayList<>();
    for (FileStatus file : folder.getFileSystem(conf).globStatus(new Path(folder, "[^.]*/*/*"))) {
      if (file.isFile() && file.getPath().getParent().getName().indexOf('.') < 0) files.add(file.getPath());
    }
    return files;
  }

  /** Every way of reading must agree with a forward scan: each leans on another part of a file. Prints the number of rows. */
  static void check(Table table) throws IOException {
    List<String> rows = new ArrayList<>();
    List<Get> whole = new ArrayList<>(), byColumn = new ArrayList<>();
    long oldest = Long.MAX_VALUE, newest = 0;
    for (Result row : table.getScanner(new Scan())) {
      rows.add(visible(row));
      whole.add(new Get(row.getRow()));
      byColumn.add(new Get(row.getRow()));
      for (Cell c : row.rawCells()) {
        byColumn.get(byColumn.size() - 1).addColumn(CellUtil.cloneFamily(c), CellUtil.cloneQualifier(c));
        oldest = Math.min(oldest, c.getTimestamp());
        newest = Math.max(newest, c.getTimestamp());
      }
    }
    agree("gets", rows, Arrays.asList(table.get(whole)));
    agree("gets by column", rows, Arrays.asList(table.get(byColumn)));
    if (!rows.isEmpty()) agree("a scan by time", rows, table.getScanner(new Scan().setTimeRange(oldest, newest + 1)));
    Collections.reverse(rows);
    agree("a reverse scan", rows, table.getScanner(new Scan().setReversed(true)));
    out.println(rows.size());
  }

  static void agree(String how, List<String> expected, Iterable<Result> results) {
    List<String> found = new ArrayList<>();
    for (Result row : results) found.add(visible(row));
    if (!found.equals(expected)) throw new AssertionError(how + " gave other rows than a forward scan");
  }

  /** The number of visible cells, and a hash of all but their timestamps. */
  static void digest(Table table) throws Exception {
    MessageDigest hash = MessageDigest.getInstance("MD5");
    long cells = 0;
    for (Result row : table.getScanner(new Scan().setCacheBlocks(false))) {
      for (Cell c : row.rawCells()) {
        for (byte[] part : List.of(row.getRow(), CellUtil.cloneFamily(c), CellUtil.cloneQualifier(c), CellUtil.cloneValue(c))) {
          hash.update(part);
          hash.update((byte) part.length);
        }
        cells++;
      }
    }
    out.println(cells + " " + Bytes.toHex(hash.digest()));
  }

  /** Rows FIRST up to END, with varied columns, versions and values, and a tag on some cells. Prints the cells. */
  static void write(FileSystem fs, Path path, List<String> args) throws IOException {
    HFileContext context = new HFileContextBuilder().withCompression(Compression.Algorithm.valueOf(args.get(0)))
        .withDataBlockEncoding(DataBlockEncoding.valueOf(args.get(1))).withIncludesTags(true).withBlockSize(1024).build();
    StoreFileWriter writer = new StoreFileWriter.Builder(conf, CacheConfig.DISABLED, fs)
        .withFilePath(path).withBloomType(BloomType.ROW).withFileContext(context).build();
    for (int i = Integer.parseInt(args.get(2)); i < Integer.parseInt(args.get(3)); i++) {
      for (String qualifier : List.of("", "a", "long" + i % 3)) {
        Tag[] tags = i % 5 == 0 ? new Tag[] {new ArrayBackedTag((byte) 70, "note")} : new Tag[0];
        KeyValue cell = new KeyValue(bytes(String.format("r%05d", i) + "+".repeat(i % 3)), bytes(path.getParent().getName()),
            bytes(qualifier), 1700000000000L + (i * 7919L + qualifier.length()) % 1000 * (i % 4), bytes("v".repeat(i % 150) + i / 2), tags);
        cell.setSequenceId(i % 400);
        writer.append(cell);
        out.println(whole(cell));
      }
    }
    writer.appendTrackedTimestampsToMetadata();
    writer.close();
  }

  static void await(Callable<Boolean> condition) throws Exception {
    for (long deadline = System.currentTimeMillis() + 180_000; !condition.call(); ) {
      if (System.currentTimeMillis() > deadline) throw new AssertionError("it did not happen in three minutes");
      Thread.sleep(50);
    }
  }

  static String name(Cell c) {
    return text(CellUtil.cloneRow(c)) + "\t" + text(CellUtil.cloneFamily(c)) + ":" + text(CellUtil.cloneQualifier(c));
  }

  static String whole(Cell c) {
    return name(c) + "\t" + c.getTimestamp() + "\t" + c.getType() + "\t" + text(CellUtil.cloneValue(c));
  }

  static String visible(Result row) {
    StringBuilder lines = new StringBuilder();
    if (!row.isEmpty()) for (Cell c : row.rawCells()) lines.append(name(c) + "\t" + text(CellUtil.cloneValue(c)) + "\n");
    return lines.toString();
  }

  static String text(byte[] bytes) { return Bytes.toStringBinary(bytes); }

  static byte[] bytes(String text) { return Bytes.toBytesBinary(text); }
}
