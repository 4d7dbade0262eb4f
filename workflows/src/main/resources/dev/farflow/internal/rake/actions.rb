# Turns a task's actions into the Ruby that a node gives to rake.
module Farflow
  # What loading the Rakefile read, defined and changed.
  class Footprint
    attr_reader :files, :methods_added, :core_constants

    def initialize
      @files = []
      @methods_added = {}
      @core_constants = Object.constants - %i[Rake ARGV Object ObjectSpace Farflow]
      @environment = ENV.to_h
      @ancestors = TOPLEVEL_BINDING.receiver.singleton_class.ancestors
      @libraries = $LOAD_PATH.map(&:to_s) + Gem.path
    end

    def watch(&loading)
      watch_reads
      watch_definitions
      TracePoint.new(:script_compiled) { |point| compiled(point.instruction_sequence.path) }.enable(&loading)
    end

    # Ruby that changes a node's environment as loading changed this one.
    def environment
      changed = (@environment.keys | ENV.keys).reject { |name| @environment[name] == ENV[name] }
      changed.sort.map { |name| "ENV[#{Farflow.literal(name)}] = #{value_on_node(name)}" }.join("\n")
    end

    # The methods and constants that a top-level `include` or `extend` brought in. Our own modules have no name.
    def mixed_in
      @mixed_in ||= (TOPLEVEL_BINDING.receiver.singleton_class.ancestors - @ancestors).select(&:name).flat_map do |mixin|
        (mixin.instance_methods + mixin.private_instance_methods + mixin.constants).map(&:to_s)
      end
    end

    def read(path)
      return unless Loading.active? && (path.is_a?(String) || path.respond_to?(:to_path))
      path = File.path(path)
      @files << File.expand_path(path) if !path.start_with?("/") || path.start_with?("#{HERE}/")
    end

    def defined(owner, name)
      return unless Loading.active?
      (@methods_added[name.to_s] ||= []) << owner
      @alters_rake ||= owner.is_a?(Module) && owner.name.to_s.match?(/\A(FileUtils|Rake::(Task|FileTask|DSL))\z/)
    end

    def own_methods(name)
      holders = @methods_added.fetch(name, []).flat_map { |owner| [owner, owner.singleton_class].grep(Module) }
      holders.select { |holder| holder.method_defined?(name) || holder.private_method_defined?(name) }
             .map { |holder| holder.instance_method(name) }
             .select { |method| method.source_location&.first&.start_with?("#{HERE}/") }
    end

    def alters_rake? = @alters_rake

    private

    # What is added to a search path is added to the node's own.
    def value_on_node(name)
      value, before = ENV[name], @environment[name].to_s
      at = value && name.end_with?("PATH") && !before.empty? && ":#{value}:".index(":#{before}:")
      return Farflow.literal(value) unless at
      "[#{Farflow.literal(value[0, at])}, ENV[#{name.dump}], #{Farflow.literal(value[at + before.size..])}].join"
    end

    def compiled(path)
      @files << File.expand_path(path) if path.start_with?("#{HERE}/") || @libraries.none? { |top| path.start_with?(top) }
    end

    def watch_reads
      footprint = self
      { IO.singleton_class => %i[read readlines foreach binread], File => %i[initialize], Object => %i[open] }.each do |owner, names|
        owner.prepend(Module.new do
          names.each do |name|
            define_method(name) do |*arguments, **options, &block|
              footprint.read(arguments.first)
              super(*arguments, **options, &block)
            end
            private name if owner == Object
          end
        end)
      end
    end

    def watch_definitions
      footprint = self
      { Module => :method_added, Object => :singleton_method_added }.each do |owner, hook|
        owner.prepend(Module.new { private define_method(hook) { |name| super(name).tap { footprint.defined(self, name) } } })
      end
    end
  end

  # Ruby source for plain data; throws :attached for anything that only loading the Rakefile can give.
  def self.literal(value)
    case value
    when nil, true, false, Integer, Symbol then value.inspect
    when Time then "Time.at(#{value.to_i}, #{value.nsec}, :nsec, in: #{value.utc_offset})"
    when Float then value.finite? ? value.inspect : throw(:attached)
    when String then value.b.include?(HERE.b) ? throw(:attached) : value.dump
    when Rake::FileList
      throw :attached if value.instance_variable_get(:@pending)
      "Rake::FileList.new.clear_exclude.import(#{literal(value.to_a)})"
    when Array then value.instance_of?(Array) ? "[#{value.map { |item| literal(item) }.join(", ")}]" : throw(:attached)
    when Hash
      throw :attached if !value.instance_of?(Hash) || value.default_proc || value.default
      "{#{value.map { |key, item| "#{literal(key)} => #{literal(item)}" }.join(", ")}}"
    else throw :attached
    end
  end

  # An action that uses only Ruby's core, rake's commands, top-level methods and plain data travels alone, as
  # source and values. Its task then stays the same when the rest of the Rakefile, or a FileList, changes.
  class Action
    REFLECTION = %w[eval binding send __send__ public_send method instance_eval const_get local_variable_get
                    instance_variable_get __FILE__ __dir__ __LINE__ require_relative require load application scope
                    prerequisite_tasks all_prerequisite_tasks comment full_comment actions original_dir].freeze
    RUNS_RAKE = /^[^#\n]*(?:\b(?:sh|system|exec|spawn)[ (]\s*["']|`|%x.)(?:[^"'`\n]*[&;|]\s*)?(?:bundle exec )?(?:pw)?rake[\s"'`]/
    Source = Struct.new(:text, :names, :constants, :opaque)

    def self.source(block)
      code = RubyVM::InstructionSequence.of(block)
      (@sources ||= {})[code] ||= read(code)
    end

    def self.read(code)
      return Source.new("", [], [], true) unless code && File.file?(code.path)
      first, from, last, upto = code.to_a[4][:code_location]
      lines = File.binread(code.path).lines[first - 1...last]
      text = lines.join.byteslice(from...lines[0...-1].sum(&:bytesize) + upto).force_encoding("UTF-8")
      text = "proc #{text}" if text.b.start_with?("do", "{")
      tokens = Ripper.lex(text).map { |_, type, word| [type, word] }
      constants = tokens.filter_map { |type, word| word if type == :on_const }
      names = tokens.filter_map { |type, word| word.chomp(":") if %i[on_ident on_kw on_label].include?(type) }.drop(1)
      shares_state = tokens.any? { |type, word| %i[on_ivar on_cvar on_gvar].include?(type) && !%w[$stdout $stderr $?].include?(word) }
      whole = text.valid_encoding? && text.start_with?("proc ", "def ") && Ripper.sexp(text)
      Source.new(text, names.uniq, constants.uniq, shares_state || !whole || (names & REFLECTION).any?)
    end

    def initialize(block, footprint)
      @block = block
      @footprint = footprint
      @source = Action.source(block)
    end

    def invokes_tasks?
      reachable.any? do |source|
        names = source.names
        names.include?("invoke_task") ||
          ((names & %w[invoke execute]).any? && (source.constants.include?("Task") || names.include?("application")))
      end
    end

    def runs_rake? = reachable.any? { |source| source.text.scrub.match?(RUNS_RAKE) }

    def detached
      scope = @block.binding
      throw :attached if @footprint.alters_rake?
      throw :attached unless scope.receiver.equal?(TOPLEVEL_BINDING.receiver) && scope.eval("Module.nesting").empty?
      sources = with_methods([@source])
      throw :attached if (sources.flat_map { |source| source.names + source.constants } & @footprint.mixed_in).any?
      constants = sources.flat_map(&:constants).uniq.reject { |name| @footprint.core_constants.include?(name.to_sym) }
      throw :attached unless constants.all? { |name| Object.const_defined?(name) }
      locals = (@source.names & scope.local_variables.map(&:to_s)) - @block.parameters.map { |_, name| name.to_s }
      [*constants.map { |name| "#{name} = #{Farflow.literal(Object.const_get(name))} unless defined?(#{name})" },
       *locals.map { |name| "#{name} = #{Farflow.literal(scope.local_variable_get(name))}" },
       *sources.reverse.map(&:text)].join("\n")
    end

    private

    # The action, and the methods from the workflow's own files that it may call.
    def reachable
      @reachable ||= [@source].tap do |sources|
        sources.each do |source|
          called = source.names.flat_map { |name| @footprint.own_methods(name) }
          sources.concat(called.map { |method| Action.source(method) }.uniq - sources)
        end
      end
    end

    # Appends the top-level methods that the sources call; `each` goes on to what is appended.
    def with_methods(sources)
      sources.each do |source|
        throw :attached if source.opaque
        source.names.select(&@footprint.methods_added).each do |name|
          throw :attached unless @footprint.methods_added[name] == [Object]
          called = Action.source(Object.instance_method(name))
          throw :attached unless called.text.start_with?("def ")
          sources << called unless sources.include?(called)
        end
      end
    end
  end
end
